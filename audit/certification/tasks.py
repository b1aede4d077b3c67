from celery import shared_task
from django.utils import timezone

from audit.certification.packs import make_due_pack


@shared_task
def make_packs() -> None:
    make_due_pack(now=timezone.now())
