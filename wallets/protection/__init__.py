"""Limits, exclusions, reality checks and jurisdiction profiles.

A `Policy` is what binds a player, a `Usage` is what they have done, and a `Standing` is the two together: what they may
still do. `games.play.protection` asks it about every stake.
"""
