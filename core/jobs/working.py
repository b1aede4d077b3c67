"""The worker's side."""

import logging
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import datetime, timedelta

from celery import current_app
from django.db import connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from core.formats import Json
from core.jobs.models import Part

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=20)


def untaken(now: datetime) -> QuerySet[Part]:
    is_free = Q(taken_until=None) | Q(taken_until__lte=now)
    return Part.objects.filter(is_free, outcome__isnull=True, wanted_until__gt=now)


def do_one_part() -> None:
    if not (part := _take()):
        return
    row = Part.objects.filter(pk=part.pk)
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(_outcome, part)
        while wait([running], LEASE.total_seconds() / 4).not_done:
            row.update(taken_until=timezone.now() + LEASE)
    row.update(outcome=running.result())


def _take() -> Part | None:
    while part := untaken(now := timezone.now()).order_by("pk").first():
        if untaken(now).filter(pk=part.pk).update(taken_until=now + LEASE):  # another worker may be quicker
            return part
    return None


def _outcome(part: Part) -> Json:
    try:
        return {"result": current_app.tasks[part.task].run(**part.arguments)}
    except Exception as error:
        logger.exception("%s failed", part)
        return {"error": type(error).__name__}
    finally:
        connection.close()  # this thread ends here
