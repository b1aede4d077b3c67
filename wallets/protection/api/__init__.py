"""The operator's routes for limits, exclusions and erasure. The player's are in `games.api.protection`."""
