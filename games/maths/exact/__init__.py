"""Combinatorial analysis off the top of the shoe. `docs/rtp.md` gives the method.

One fact carries all of it: the chance of drawing given cards does not depend on the order in which they come. So a
hand is a count of each value, and an outcome's chance is that of one order times the orders that lead to it.
"""
