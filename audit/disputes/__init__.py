"""Disputes: from a player's complaint to a ruling that the player can check."""
