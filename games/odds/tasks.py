from celery import shared_task
from django.utils import timezone

from games.odds.review import review_tables
from games.odds.studies import make_due_study


@shared_task
def study_rules() -> None:
    make_due_study(now=timezone.now())


@shared_task
def review_odds() -> None:
    review_tables(now=timezone.now())
