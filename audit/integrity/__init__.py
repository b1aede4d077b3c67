"""Checking the whole record: chains, checkpoints and sums, by command and by integrity monitoring."""
