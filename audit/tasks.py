from celery import shared_task
from django.utils import timezone

from audit.log.sealing import seal


@shared_task
def seal_log() -> None:
    seal(now=timezone.now())
