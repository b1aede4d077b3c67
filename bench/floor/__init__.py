"""What `bench.speed` measures Cutcard against: a bare view on the same server, and django-hordak's ledger."""
