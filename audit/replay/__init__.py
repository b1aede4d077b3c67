"""Replaying ended rounds from the database, and comparing the result with every row that describes them."""
