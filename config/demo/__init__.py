"""The demo: an operator with staff, a table for each preset, and a month of play."""
