"""Why a pending request can no longer be approved: it has expired, or another change has superseded it."""

import json
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet, Subquery

from core.events.models import Event
from core.tokens import digest
from operators.admin.display import actor_name, when
from operators.approvals.kinds import KINDS
from operators.approvals.models import Approval
from operators.keys import was_revoked
from operators.models import Staff


class Stale(NamedTuple):
    why: str
    is_expired: bool


@transaction.atomic
def staleness(approval: Approval, now: datetime) -> Stale | None:
    if why := "Nobody decided it in time." if approval.expires_at <= now else _lost_authority(approval):
        return Stale(why, is_expired=True)
    if why := KINDS[approval.kind].conflict(approval, now) or _changed_basis(approval):
        return Stale(why, is_expired=False)
    return None


def events_since(approval: Approval, *, subject: UUID, kind: str) -> QuerySet[Event]:
    """What the operator's stream has recorded about the subject since the request, oldest first."""
    requested = Event.objects.filter(subject=approval.id, kind="approval.requested").values("number")
    events = Event.objects.filter(subject=subject, kind=kind, stream=approval.operator.stream.name)
    return events.filter(number__gt=Subquery(requested)).order_by("number")


def by_and_when(approval: Approval, actor: str, moment: datetime | None) -> str:
    """The end of a sentence that names what superseded the request."""
    return f"by {actor_name(actor)} on {when(moment, approval.operator)}"


def requester_of(actor: str) -> Staff | None:
    kind, _, pk = actor.partition(":")
    return Staff.objects.get(pk=pk) if kind == "staff" else None


def works_for(staff: Staff, operator_id: UUID) -> bool:
    return staff.is_active and (staff.is_superuser or staff.operators.filter(pk=operator_id).exists())


def json_hash(value: object) -> str:
    return digest(json.dumps(value, sort_keys=True, default=str))


def _lost_authority(approval: Approval) -> str:
    """A request is the first pair of eyes, so it counts only while its requester has the access that they had."""
    actor = approval.requested_by
    if not (staff := requester_of(actor)):
        return "The API key that requested it has been revoked." if was_revoked(actor) else ""
    if not works_for(staff, approval.operator_id):
        return f"{actor_name(actor)}, who requested it, no longer works for {approval.operator}."
    if approval.requester_role not in ("", staff.role):
        return f"{actor_name(actor)}, who requested it, has another role now."
    return ""


def _changed_basis(approval: Approval) -> str:
    basis = KINDS[approval.kind].basis
    if not basis or json_hash(basis(approval.payload)) == approval.basis:
        return ""
    alike = approval.operator.approvals.filter(kind=approval.kind, link=approval.link).exclude(link="")
    approved = alike.filter(status=Approval.Status.APPROVED, decided_at__gte=approval.requested_at)
    if other := approved.order_by("decided_at").last():
        return f"The request “{other}” was approved {by_and_when(approval, other.decided_by, other.decided_at)}."
    return "What it would change has changed since it was requested."
