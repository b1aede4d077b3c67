"""The operator and its staff in the back office."""

from operators.staff.admin import members, operator, two_factor

__all__ = ["members", "operator", "two_factor"]
