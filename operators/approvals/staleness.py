"""Finds why a pending request is stale: it has expired, or another change has superseded it."""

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
from operators.event_kinds import APPROVAL_REQUESTED, LOGIN_RESET, ROLE_CHANGED, STAFF_REMOVED
from operators.keys import was_revoked
from operators.models import Staff

# The kinds of event by which a staff member loses the access with which they made a request.
_LOSSES: dict[str, str] = {
    STAFF_REMOVED: "no longer works for {operator}",
    ROLE_CHANGED: "has another role now",
    LOGIN_RESET: "has had their login reset",
}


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


def events_since(approval: Approval, **filters: object) -> QuerySet[Event]:
    """Returns the matching events that the operator's stream has recorded since the request, oldest first."""
    requested = Event.objects.filter(subject=approval.id, kind=APPROVAL_REQUESTED).values("number")
    events = Event.objects.filter(stream=approval.operator.stream.name, **filters)
    return events.filter(number__gt=Subquery(requested)).order_by("number")


def second_person(*, requested_by: str, made_at: datetime) -> str:
    """Returns who approved the change that was made for this requester at this instant, or "" if nobody had to."""
    approved = Approval.objects.filter(decided_at=made_at, requested_by=requested_by, status=Approval.Status.APPROVED)
    return approved.values_list("decided_by", flat=True).first() or ""


def requester_warning(approval: Approval) -> str:
    """Tells the approver of a request that stands although its requester has lost access, or returns ""."""
    if not (losses := _access_lost(approval)):
        return ""
    person = actor_name(_person_concerned(approval))
    return f"{_loss_text(approval, losses[0].kind)} {person} took part in that, so this request about them stands."


def by_and_when(approval: Approval, actor: str, moment: datetime | None) -> str:
    """Returns the end of a sentence that names what superseded the request."""
    return f"by {actor_name(actor)} on {when(moment, approval.operator)}"


def requester_of(actor: str) -> Staff | None:
    kind, _, pk = actor.partition(":")
    return Staff.objects.get(pk=pk) if kind == "staff" else None


def works_for(staff: Staff, operator_id: UUID) -> bool:
    return staff.is_active and (staff.is_superuser or staff.operators.filter(pk=operator_id).exists())


def json_hash(value: object) -> str:
    return digest(json.dumps(value, sort_keys=True, default=str))


def _person_concerned(approval: Approval) -> str:
    """Returns the actor whose access somebody else's request would change, or ""."""
    person = KINDS[approval.kind].about(approval.payload)
    return "" if person == approval.requested_by else person


def _access_lost(approval: Approval) -> list[Event]:
    losses = events_since(approval, kind__in=_LOSSES)
    return [each for each in losses if LOGIN_RESET.read(each).staff == approval.requested_by]  # each kind has `staff`


def _loss_text(approval: Approval, kind: str) -> str:
    return f"{actor_name(approval.requested_by)}, who requested it, {_LOSSES[kind].format(operator=approval.operator)}."


def _lost_authority(approval: Approval) -> str:
    """Says how the requester lost the access with which they made the request, or returns "".

    A loss that the person concerned requested or approved does not count, or they could end their own demotion.
    """
    if not (staff := requester_of(approval.requested_by)):
        return "The API key that requested it has been revoked." if was_revoked(approval.requested_by) else ""
    losses, person = _access_lost(approval), _person_concerned(approval)
    for loss in losses:
        if not person or person not in (loss.actor, second_person(requested_by=loss.actor, made_at=loss.time)):
            return _loss_text(approval, loss.kind)
    return "" if losses or works_for(staff, approval.operator_id) else _loss_text(approval, STAFF_REMOVED)


def _changed_basis(approval: Approval) -> str:
    basis = KINDS[approval.kind].basis
    if not basis or json_hash(basis(approval.payload)) == approval.basis:
        return ""
    alike = approval.operator.approvals.filter(kind=approval.kind, link=approval.link).exclude(link="")
    approved = alike.filter(status=Approval.Status.APPROVED, decided_at__gte=approval.requested_at)
    if other := approved.exclude(requested_by=_person_concerned(approval)).order_by("decided_at").last():
        return f"The request “{other}” was approved {by_and_when(approval, other.decided_by, other.decided_at)}."
    # What remains in `approved` are the requests of the person concerned, which supersede no request about them.
    return "" if approved else "What it would change has changed since it was requested."
