"""Limits, exclusions, reality checks and jurisdiction profiles.

A `Policy` holds the rules that apply to a player, and a `Usage` what they have staked and played. Together they give
the player's `Allowance`, which says what they may still do. `games.play.protection` checks every stake against it.
"""
