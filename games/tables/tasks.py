from celery import shared_task
from django.utils import timezone

from games.tables import specials


@shared_task
def announce_periods() -> None:
    specials.announce_periods(now=timezone.now())
