from celery import shared_task
from django.utils import timezone

from games.tables import overrides


@shared_task
def announce_periods() -> None:
    overrides.announce_periods(now=timezone.now())
