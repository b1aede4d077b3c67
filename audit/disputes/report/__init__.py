"""A dispute as a PDF, for the player or an adjudicator."""
