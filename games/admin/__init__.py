"""Tables, rounds, sessions and events in the back office."""

from games.admin import bets, counters, events, limits, rounds, rules, sessions, suspensions, tables, voids

__all__ = ["bets", "counters", "events", "limits", "rounds", "rules", "sessions", "suspensions", "tables", "voids"]
