"""Operators, their keys and staff, and what every API route and command shares."""
