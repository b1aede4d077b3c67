from celery import shared_task
from django.utils import timezone

from games.play.timers import act_on_all_deadlines


@shared_task
def act_on_deadlines() -> None:
    act_on_all_deadlines(clock=timezone.now)
