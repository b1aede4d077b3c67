from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class ProtectionConfig(AppConfig):
    name = "wallets.protection"

    def ready(self) -> None:
        autodiscover_modules("erasure")
