from celery import shared_task
from django.utils import timezone

from audit.monitor import checks
from audit.monitor.follow import grade_rounds
from core.workers import one_at_a_time
from operators.workers import for_each_operator


@shared_task
@one_at_a_time
def grade_decisions() -> None:
    for_each_operator(lambda operator: grade_rounds(operator=operator, now=timezone.now()), doing="grade the rounds")


@shared_task
@one_at_a_time
def check_rtp() -> None:
    for_each_operator(lambda operator: checks.check_rtp(operator=operator, now=timezone.now()), doing="check the RTP")
