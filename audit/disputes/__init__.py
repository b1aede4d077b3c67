"""The dispute desk: from a complaint to a ruling that the player can check."""
