"""Monte Carlo play under a table's own shoe policy. Importing `kernels`, `table` or `run` loads Numba: workers only."""
