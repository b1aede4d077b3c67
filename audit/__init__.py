"""Proof after the fact: replay, and checks of the chains and the ledger."""
