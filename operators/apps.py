from django.apps import AppConfig
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from operators.addresses import parse_networks
from operators.refusals import Invalid


class OperatorsConfig(AppConfig):
    name = "operators"

    def ready(self) -> None:
        try:
            parse_networks(settings.CALLABLE_NETWORKS)
        except Invalid as refusal:
            raise ImproperlyConfigured(f"CUTCARD_CALLABLE_NETWORKS: {refusal.fields['addresses']}") from None
