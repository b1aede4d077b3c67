"""Players and the ledger in the back office."""

from wallets.admin import adjustments, ledger, players

__all__ = ["adjustments", "ledger", "players"]
