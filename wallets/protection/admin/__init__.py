"""Player protection in the back office."""
