"""Rounds in play, at private and shared tables alike.

Every change goes the same way: `clock.at_table` locks the table instance and gives a `Play`; one function changes it in
memory; and `Play.save` writes the rows, the events and the money together.
"""
