"""The operator's routes for players and their money."""
