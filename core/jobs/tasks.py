from celery import shared_task

from core.jobs.working import LEASE, do_one_part
from core.workers import one_at_a_time


@shared_task(expires=LEASE.total_seconds())
@one_at_a_time
def do_parts() -> None:
    """One part for each task, so that a worker that is told to stop need not finish the job."""
    do_one_part()
