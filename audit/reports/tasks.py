from celery import shared_task

from audit.reports.summaries.follow import summarise_all


@shared_task
def summarise_events() -> None:
    summarise_all()
