from celery import shared_task
from django.utils import timezone

from operators.approvals.deciding import expire_approvals


@shared_task
def expire() -> None:
    expire_approvals(now=timezone.now())
