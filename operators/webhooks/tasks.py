from celery import shared_task
from django.utils import timezone

from operators.webhooks.cleanup import clean_up_webhooks
from operators.webhooks.collecting import collect_messages
from operators.webhooks.sending import wake_senders


@shared_task
def send_messages() -> None:
    collect_messages(now=timezone.now())
    wake_senders(clock=timezone.now)


@shared_task
def clean_up() -> None:
    clean_up_webhooks(now=timezone.now())
