"""The Celery application: `celery -A config.celery worker`, and `celery -A config.celery beat`."""

import os
from importlib import import_module
from typing import Any

from celery import Celery
from celery.signals import import_modules, task_prerun
from django.db import close_old_connections

from config.discovery import import_all
from config.startup import load_django
from core import tracing

os.environ.setdefault("CELERY_SKIP_CHECKS", "1")  # they would load every view; `migrate` runs them


# Before the application is made, so that this comes before Celery's own set-up of Django.
@import_modules.connect
def import_tasks(**_: object) -> None:
    load_django()
    import_all("tasks")
    import_module("config.tasks")


app = Celery("cutcard")
app.config_from_object("django.conf:settings", namespace="CELERY")


@task_prerun.connect
def begin_task(task: Any, **_: object) -> None:
    tracing.start(task=task.name)
    close_old_connections()  # only a broken one: each thread keeps its connection from task to task
