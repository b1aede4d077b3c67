from django.apps import AppConfig
from django.db import connections
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate
from django.utils.module_loading import import_string

from config.celery import app as celery


class CutcardConfig(AppConfig):
    name = "config"

    def ready(self) -> None:
        # Any thread of any process may queue a task, and must find this broker.
        celery.set_default()

        check_mode = import_string("config.database_mode.check_mode")  # by name, since it needs the models
        connection_created.connect(lambda connection, **_: check_mode(connection), weak=False)
        post_migrate.connect(lambda using, **_: check_mode(connections[using]), sender=self, weak=False)
