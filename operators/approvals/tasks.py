from celery import shared_task
from django.utils import timezone

from operators.approvals.deciding import lapse_approvals


@shared_task
def lapse() -> None:
    lapse_approvals(now=timezone.now())
