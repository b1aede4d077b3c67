"""The player's routes, and the operator's routes for tables, sessions and rounds."""
