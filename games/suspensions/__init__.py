"""Suspensions of all of an operator's play, a table or a player. No bet is taken, and open rounds finish."""
