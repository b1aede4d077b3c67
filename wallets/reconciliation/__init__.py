"""Compares an operator's statement with the ledger. It moves no money.

`sheets` opens the file, `headings` finds its columns, and `statement` reads its lines with `amounts` and `words`.
`matching` finds each line's transfer, `comparison` and `mismatches` compare the two, and `findings` stores the result.
"""
