"""Closes a demo that production mode finds in its database."""

from datetime import datetime

from django.core.exceptions import ImproperlyConfigured

from config.demo import casino, seamless
from core.events.journal import SERVER
from operators.alerts.raising import raise_alert
from operators.keys import revoke_key
from operators.models import Operator, Staff
from operators.staff.invitations import withdraw_invitation
from operators.staff.members import remove_staff

_REASON = "The demo has no place in production."


def close_demo(*, now: datetime) -> None:
    """Ends every login, invitation and key of the demo's operators. Their records stay, since the log is sealed."""
    # A real operator may be called "demo" too, but its staff log in with their email addresses.
    found = Operator.objects.filter(slug__in=(casino.SLUG, seamless.SLUG), staff__username__in=casino.LOGINS)
    if not (demos := list(found.distinct().order_by("pk"))):
        return
    if Operator.objects.count() == len(demos):
        raise ImproperlyConfigured("This database holds only the demo. Give production mode an empty database.")
    Staff.objects.filter(username__in=casino.LOGINS, operators__in=demos).update(is_active=False)
    for operator in demos:
        for staff in operator.staff.all():
            remove_staff(operator=operator, staff=staff, reason=_REASON, actor=SERVER, now=now)
        for invitation in operator.invitations.all():
            withdraw_invitation(invitation=invitation, actor=SERVER, now=now)
        for key in operator.keys.all():
            revoke_key(key=key, reason=_REASON, actor=SERVER, now=now)
    raise_alert(
        operator=None,
        key="demo-closed",
        title="The demo was found in this production database, and was closed",
        detail=(
            "A command was once run on it without CUTCARD_MODE=production. The demo's logins, invitations and keys no "
            "longer work. They gave access to the demo's own operators only, whose records stay in the audit log."
        ),
        now=now,
    )
