from celery import shared_task
from django.utils import timezone

from audit.reports.files.exports import write_due_exports
from audit.reports.summaries.follow import summarise
from core.workers import one_at_a_time
from operators.workers import for_each_operator


@shared_task
@one_at_a_time
def summarise_events() -> None:
    for_each_operator(summarise, doing="summarise the events")


@shared_task
@one_at_a_time
def write_exports() -> None:
    write_due_exports(clock=timezone.now)
