"""The back office's pages for disputes."""
