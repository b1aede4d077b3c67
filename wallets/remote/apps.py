from django.apps import AppConfig


class RemoteConfig(AppConfig):
    name = "wallets.remote"
    verbose_name = "Seamless wallets"
