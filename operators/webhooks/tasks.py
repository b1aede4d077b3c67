from celery import shared_task
from django.utils import timezone

from operators.webhooks.collecting import collect_messages
from operators.webhooks.sending import wake_senders
from operators.webhooks.upkeep import tend_webhooks


@shared_task
def send_messages() -> None:
    collect_messages(now=timezone.now())
    wake_senders(clock=timezone.now)


@shared_task
def tend() -> None:
    tend_webhooks(now=timezone.now())
