from wallets.protection.admin import exclusions, limits, profiles

__all__ = ["exclusions", "limits", "profiles"]
