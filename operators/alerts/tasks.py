from celery import shared_task
from django.utils import timezone

from operators.alerts.mail import send_due_mail


@shared_task
def send_mail() -> None:
    send_due_mail(now=timezone.now())
