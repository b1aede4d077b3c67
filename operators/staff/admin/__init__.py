"""The operator and its staff in the back office."""

from operators.staff.admin import operator

__all__ = ["operator"]
