from wallets.remote.admin import outbox, settings

__all__ = ["outbox", "settings"]
