from celery import shared_task
from django.utils import timezone

from wallets.remote.alerts import watch_outbox
from wallets.remote.debits import roll_back_expired
from wallets.remote.sender import wake_senders


@shared_task
def send_deliveries() -> None:
    wake_senders(clock=timezone.now)
    roll_back_expired(now=timezone.now())


@shared_task
def alert_on_undelivered() -> None:
    watch_outbox(now=timezone.now())
