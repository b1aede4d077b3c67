"""The ways in which a call to a wallet is written and its answer read. Nothing here knows the database."""
