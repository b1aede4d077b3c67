from celery import shared_task
from django.utils import timezone

from wallets.protection.erasure import finish_waiting_erasures
from wallets.protection.reached import review_due_meters


@shared_task
def review_limits() -> None:
    review_due_meters(clock=timezone.now)


@shared_task
def finish_erasures() -> None:
    finish_waiting_erasures(now=timezone.now())
