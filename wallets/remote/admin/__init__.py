"""Seamless wallets in the back office."""
