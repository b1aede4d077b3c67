"""Checks evidence with no framework, no database and no network. The server's own replay reads rounds with it too."""
