"""Unlocking and revoking a login, and recording events about a staff member."""

from datetime import datetime

from axes.utils import reset
from django.db import transaction

from core.events.journal import Journal
from core.events.kinds import Body, Payload
from operators.event_kinds import LOGIN_RESET
from operators.models import Operator, Staff
from operators.staff.models import SecondFactor


@transaction.atomic
def record_staff_event(staff: Staff, payload: Payload[Body], *, actor: str = "", now: datetime) -> None:
    """Records an event for each operator that the person works for. The actor is by default the person."""
    journal = Journal(now)
    for operator in Operator.objects.all() if staff.is_superuser else staff.operators.all():
        journal.add(operator.stream, payload, actor=actor or staff.actor)
    journal.write()


def unlock(staff: Staff) -> None:
    reset(username=staff.username)


def revoke_login(staff: Staff, *, actor: str, now: datetime) -> None:
    """Ends the password and the second factor. Django ends every session whose password has changed."""
    staff.set_unusable_password()
    staff.save(update_fields=["password"])
    SecondFactor.objects.filter(staff=staff).delete()
    record_staff_event(staff, LOGIN_RESET(staff.actor), actor=actor, now=now)
