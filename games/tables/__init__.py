"""Tables as the manager sets them: versioned rules and limits, and the lobby."""
