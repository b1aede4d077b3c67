"""The Celery application: `celery -A config.celery worker`, and `celery -A config.celery beat`."""

import os
from typing import Any

from celery import Celery
from celery.signals import task_prerun

from operators import tracing

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

app = Celery("cutcard")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


@task_prerun.connect
def trace_task(task: Any, **_: object) -> None:
    tracing.start(task=task.name)
