"""The operator's routes for reports and their files."""
