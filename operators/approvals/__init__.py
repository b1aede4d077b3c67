"""Four-eyes approval: changes that one person requests and another approves. Higher apps register the kinds."""
