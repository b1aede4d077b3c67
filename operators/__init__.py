"""Operators, with their keys, staff, approvals, alerts and webhooks, and the base of their back office."""
