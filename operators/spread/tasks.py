from celery import shared_task

from operators.spread.working import LEASE, do_one_part


@shared_task(expires=LEASE.total_seconds())
def do_parts() -> None:
    """One part at a time, so that a worker that is told to stop need not finish the job."""
    if do_one_part():
        do_parts.delay()
