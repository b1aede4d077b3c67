"""The back office's home page and reports."""
