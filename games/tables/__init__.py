"""A table's configuration: its versioned rules and limits, the requests that change them, and the lobby."""
