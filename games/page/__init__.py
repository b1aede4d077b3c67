"""The player's page: a plain client of the public API, shipped as the browser runs it."""
