from celery import shared_task
from django.utils import timezone

from audit.monitor.checks import check_all
from audit.monitor.follow import grade_all
from core.workers import one_at_a_time


@shared_task
@one_at_a_time
def grade_decisions() -> None:
    grade_all(now=timezone.now())


@shared_task
@one_at_a_time
def check_rtp() -> None:
    check_all(now=timezone.now())
