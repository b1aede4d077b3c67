"""A round from one player's side, in the same words in the back office and in the letter."""
