"""Alerts for staff, and the email that the back office sends."""
