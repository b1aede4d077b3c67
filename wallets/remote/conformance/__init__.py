"""Trying an operator's wallet against each case that it must survive. The ledger sees none of these calls."""
