from django.apps import AppConfig

from config.celery import app as celery


class CutcardConfig(AppConfig):
    name = "config"

    def ready(self) -> None:
        # Any thread of any process may queue a task, and must find this broker.
        celery.set_default()
