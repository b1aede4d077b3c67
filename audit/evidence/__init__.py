"""Writes the files that `audit.verifier` reads: bundles, archives and receipts."""
