"""Evidence and integrity monitoring in the back office."""
