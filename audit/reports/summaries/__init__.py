"""Daily summaries, kept up from the one order of events. Play writes nothing for them."""
