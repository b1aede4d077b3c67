"""Comparing an operator's statement with the ledger. It changes no money.

`sheets` opens the file; `headings`, `amounts`, `signs` and `words` read what people write in it; and `statement` gives
its lines. `matching` finds their transfers, `mismatches` and `comparison` judge them, and `findings` keeps the result.
"""
