from celery import shared_task
from django.utils import timezone

from audit.certification.packs import make_due_pack
from core.workers import one_at_a_time


@shared_task
@one_at_a_time
def make_packs() -> None:
    make_due_pack(now=timezone.now())
