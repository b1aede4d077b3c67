"""The operator's routes for disputes."""
