"""The operator and its staff in the back office."""
