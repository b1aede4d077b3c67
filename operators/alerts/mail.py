"""Email goes through the database, so no request waits for a mail server and none is lost while it is down."""

import logging
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from smtplib import SMTPDataError

from django.conf import settings
from django.core.mail import send_mail

from core.jobs.queue import Backoff, claim
from operators.alerts.models import Mail
from operators.models import Operator

BACKOFF = Backoff(min_seconds=60, max_seconds=24 * 3600)
MAX_TRIES = 12  # the last is on the second day
BATCH = 50
LEASE = timedelta(minutes=10)  # it counts from the start of the batch, so it must outlast a slow one

logger = logging.getLogger(__name__)


def delivery_note() -> str:
    """Tells the user of a command whether the link that it prints is also sent."""
    return "An email is sent too." if settings.EMAIL_HOST else "No email is sent, since CUTCARD_SMTP_HOST is not set."


def queue_mail(*, to: Iterable[str], subject: str, body: str, now: datetime) -> None:
    subject = " ".join(subject.split())[:250]
    Mail.objects.bulk_create(Mail(to=address, subject=subject, body=body, due_at=now) for address in set(to) - {""})


def mail_staff(*, operator: Operator, roles: Collection[str], subject: str, body: str, now: datetime) -> None:
    addresses = operator.staff.filter(role__in=roles, is_active=True).values_list("email", flat=True)
    queue_mail(to=addresses, subject=f"[{operator.name}] {subject}", body=body, now=now)


def send_due_mail(*, now: datetime) -> None:
    for _ in range(BATCH):
        if not (lease := claim(Mail.objects.order_by("due_at"), duration=LEASE, now=now)):
            return
        mail = lease.item
        try:
            send_mail(mail.subject, mail.body, None, [mail.to])
        except (OSError, ValueError) as error:
            # A server that refuses the content may quote it, and an invitation's link is a login.
            cause = f"its content was refused ({error.smtp_code})" if isinstance(error, SMTPDataError) else error
            logger.error("Email %s was not sent, on try %s of %s: %s", mail.pk, mail.tries, MAX_TRIES, cause)
            if mail.tries < MAX_TRIES:
                lease.release(now, BACKOFF)
                return  # the server is probably down, and each further try would wait for it
        mail.delete()
