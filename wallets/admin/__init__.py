"""Players and the ledger in the back office."""

from wallets.admin import adjustments, ledger, marking, players

__all__ = ["adjustments", "ledger", "marking", "players"]
