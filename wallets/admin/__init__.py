"""Players and the ledger in the back office."""
