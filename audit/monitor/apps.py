from importlib import import_module

from django.apps import AppConfig


class MonitorConfig(AppConfig):
    name = "audit.monitor"

    def ready(self) -> None:
        import_module("audit.monitor.report")  # which adds itself to the reports
