"""What every API route shares: strict input, rate limits, idempotency, paging, errors and the OpenAPI document."""
