from wallets.protection.admin import erasure, exclusions, limits, profiles

__all__ = ["erasure", "exclusions", "limits", "profiles"]
