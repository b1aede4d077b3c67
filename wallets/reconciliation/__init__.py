"""Comparing an operator's statement with the ledger. It changes no money.

`sheets` opens the file, `headings` and `amounts` read what people write in it, `statement` gives its lines, and
`comparison` holds them against the transfers.
"""
