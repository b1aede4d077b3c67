"""Tables, rounds, sessions and events in the back office."""

from games.admin import events, limits, rounds, rules, sessions, stops, tables, voids

__all__ = ["events", "limits", "rounds", "rules", "sessions", "stops", "tables", "voids"]
