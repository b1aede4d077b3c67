"""Tables, rounds, sessions and events in the back office."""

from games.admin import bets, events, limits, rounds, rules, sessions, stops, tables, voids

__all__ = ["bets", "events", "limits", "rounds", "rules", "sessions", "stops", "tables", "voids"]
