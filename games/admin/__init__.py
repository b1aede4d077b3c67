"""Tables, rounds, sessions and events in the back office."""

from games.admin import events, limits, rounds, rules, sessions, tables, voids

__all__ = ["events", "limits", "rounds", "rules", "sessions", "tables", "voids"]
