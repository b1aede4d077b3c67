"""Raising and resolving alerts. Neither writes an event, so both are safe to call under any lock."""

from collections.abc import Collection
from datetime import datetime

from django.db import transaction

from core.events.journal import SERVER, record
from operators.admin.display import public_url_of
from operators.admin.paths import without_operator
from operators.alerts.mail import mail_staff
from operators.alerts.models import Alert
from operators.event_kinds import ALERT_CLOSED
from operators.models import Operator, Staff


@transaction.atomic
def raise_alert(
    *,
    operator: Operator | None,
    key: str,
    title: str,
    detail: str = "",
    link: str = "",
    critical: bool = False,
    roles: Collection[str] = (Staff.Role.MANAGER, Staff.Role.COMPLIANCE),
    now: datetime,
) -> None:
    """Open an alert and email `roles`. While it is open, the same key only updates its text.

    With no operator, every operator gets it, so its text must name none of them.
    """
    severity = Alert.Severity.CRITICAL if critical else Alert.Severity.WARNING
    text = {"title": title[:200], "detail": detail, "link": without_operator(link), "severity": severity}
    for each in [operator] if operator else Operator.objects.order_by("id"):
        alert, is_new = each.alerts.update_or_create(
            key=key, resolved_at=None, defaults=text, create_defaults=text | {"raised_at": now}
        )
        if is_new:
            url = public_url_of(alert)
            mail_staff(operator=each, roles=roles, subject=title, body=f"{title}\n\n{detail}\n\n{url}\n", now=now)


def resolve_alert(*, operator: Operator | None, key: str, now: datetime) -> None:
    """Resolves an alert whose cause has gone. It does nothing if no such alert is open."""
    alerts = operator.alerts if operator else Alert.objects
    alerts.filter(key=key, resolved_at=None).update(resolved_at=now, resolved_by=SERVER)


@transaction.atomic
def close_alert(*, alert: Alert, reason: str, actor: str, now: datetime) -> None:
    """Closes an alert for a staff member. If the cause is still there, the next check raises it again."""
    if Alert.objects.filter(pk=alert.pk, resolved_at=None).update(resolved_at=now, resolved_by=actor):
        record(alert.operator.stream, ALERT_CLOSED(reason, alert.key), actor=actor, now=now, subject=alert.id)
