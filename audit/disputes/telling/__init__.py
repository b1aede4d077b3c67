"""A round from one player's side, in the same words on the screen and on paper."""
