"""What every API route shares: strict input, keys, rate limits, idempotency, paging and the OpenAPI document."""
