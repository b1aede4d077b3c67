"""A case as a PDF, for the player or an adjudicator."""
