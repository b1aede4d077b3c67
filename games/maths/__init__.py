"""The odds of a rule set, and the evidence that play and the shuffle keep to them. Nothing here knows a database.

This file imports nothing. `figures` and `monitor` need only the standard library, `exact` needs NumPy,
`randomness` needs SciPy, and only `simulation` loads Numba.
"""
