"""Players, and the double-entry ledger that holds their money."""
