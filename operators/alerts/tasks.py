from celery import shared_task
from django.conf import settings
from django.utils import timezone

from operators.alerts.mail import send_due_mail
from operators.alerts.raising import raise_alert, resolve_alert

_NO_MAIL_SERVER = "no-mail-server"


@shared_task
def send_mail() -> None:
    now = timezone.now()
    if settings.PRODUCTION and not settings.EMAIL_HOST:
        title = "No mail server is set, so alerts, approval requests and invitations are not emailed"
        detail = "Ask your engineer to set CUTCARD_SMTP_HOST. Until then, only the `invite` command gives out a link."
        raise_alert(operator=None, key=_NO_MAIL_SERVER, title=title, detail=detail, roles=(), now=now)
    else:
        resolve_alert(operator=None, key=_NO_MAIL_SERVER, now=now)
    send_due_mail(now=now)
