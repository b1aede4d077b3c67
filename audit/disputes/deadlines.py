"""Making sure that somebody knows of a dispute, and of its due date."""

from datetime import datetime, timedelta

from django.db import transaction

from audit.disputes.models import Dispute
from audit.reports.days import day_of
from operators.admin.display import public_url_of, url_of
from operators.alerts.mail import mail_staff, queue_mail
from operators.alerts.raising import raise_alert, resolve_alert
from operators.models import Staff


def is_overdue(dispute: Dispute, now: datetime) -> bool:
    return dispute.is_open and dispute.due_on < day_of(now, dispute.operator)


def notify_owner(dispute: Dispute, *, actor: str, now: datetime) -> None:
    """Emails the dispute's owner, or the compliance staff if it has none. The email holds nothing of the player."""
    operator, owner = dispute.operator, dispute.owner
    body = f"{dispute} is due on {dispute.due_on}.\n\n{public_url_of(dispute)}\n"
    if not owner:
        roles = [Staff.Role.COMPLIANCE]
        mail_staff(operator=operator, roles=roles, subject=f"{dispute} needs an owner", body=body, now=now)
    elif owner.actor != actor:
        queue_mail(to=[owner.email], subject=f"[{operator.name}] {dispute} is yours", body=body, now=now)


def remind_of_overdue(*, now: datetime) -> None:
    # An operator's time zone may be a day ahead of UTC.
    due = Dispute.objects.filter(status=Dispute.Status.OPEN, due_on__lte=now.date() + timedelta(days=1))
    for pk in due.values_list("pk", flat=True):
        with transaction.atomic():  # or a ruling made just now would leave its alert open
            dispute = Dispute.objects.select_for_update(no_key=True).get(pk=pk)
            if is_overdue(dispute, now):
                raise_alert(
                    operator=dispute.operator,
                    key=_alert_key(dispute),
                    title=f"{dispute} is overdue",
                    detail=f"The player's complaint was to be answered by {dispute.due_on}.",
                    link=url_of(dispute),
                    now=now,
                )


def resolve_overdue_alert(dispute: Dispute, *, now: datetime) -> None:
    resolve_alert(operator=dispute.operator, key=_alert_key(dispute), now=now)


def _alert_key(dispute: Dispute) -> str:
    return f"dispute-overdue-{dispute.number}"
