from celery import shared_task
from django.utils import timezone

from audit.reports.files.exports import write_due_exports
from audit.reports.summaries.follow import summarise_all
from core.workers import one_at_a_time


@shared_task
@one_at_a_time
def summarise_events() -> None:
    summarise_all()


@shared_task
@one_at_a_time
def write_exports() -> None:
    write_due_exports(clock=timezone.now)
