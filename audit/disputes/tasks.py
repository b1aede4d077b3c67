from celery import shared_task
from django.utils import timezone

from audit.disputes.deadlines import remind_of_overdue


@shared_task
def remind() -> None:
    remind_of_overdue(now=timezone.now())
