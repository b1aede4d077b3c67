from threading import Lock

from celery import shared_task
from django.utils import timezone

from audit.reports.files.exports import write_due_exports
from audit.reports.summaries.follow import summarise_all

# Each of these can take minutes. One thread of a worker at most does each, so the others keep the tables' clocks.
_summarising, _exporting = Lock(), Lock()


@shared_task
def summarise_events() -> None:
    if _summarising.acquire(blocking=False):
        try:
            summarise_all()
        finally:
            _summarising.release()


@shared_task
def write_exports() -> None:
    if _exporting.acquire(blocking=False):
        try:
            write_due_exports(clock=timezone.now)
        finally:
            _exporting.release()
