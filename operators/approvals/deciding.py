"""Asking for a change, and deciding on it. An approval's row is locked before anything that its change locks."""

import json
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from events.formats import Json
from events.journal import SERVER, record
from operators.admin.display import actor_name, public_url_of, when
from operators.admin.paths import without_operator
from operators.alerts.mail import queue_mail
from operators.approvals.kinds import KINDS, Kind
from operators.approvals.models import Approval
from operators.keys import first_issuer
from operators.models import Operator, Staff
from operators.reasons import parse_reason
from operators.refusals import Refusal
from operators.tokens import digest

LIFETIME = timedelta(days=7)


class Change(NamedTuple):
    """One line of old against new, in plain text."""

    label: str
    old: str
    new: str


@transaction.atomic
def request_approval(
    *,
    kind: Kind,
    operator: Operator,
    title: str,
    changes: Iterable[tuple[str, str, str]],
    payload: Json,
    reason: str,
    link: str = "",
    expires_at: datetime | None = None,
    actor: str,
    now: datetime,
) -> Approval:
    """Nothing changes yet. Everybody else who could approve it is emailed."""
    approval = Approval(
        operator=operator,
        kind=kind.name,
        title=title[:300],
        changes=[list(change) for change in changes],
        payload=payload,
        fingerprint=_hash([kind.name, payload]),
        link=without_operator(link),
        reason=parse_reason(reason),
        requested_by=actor,
        requested_at=now,
        expires_at=min(expires_at or now + LIFETIME, now + LIFETIME),
    )
    # The asker may hold a lock that the twin's approver waits for, so it must not wait for the twin in turn.
    twin = _pending(operator).select_for_update(skip_locked=True).filter(fingerprint=approval.fingerprint).first()
    approval.basis = _hash(kind.basis(payload))
    if twin and (why := staleness(twin, now)):
        _end(twin, Approval.Status.STALE, why, SERVER, now)
    try:
        with transaction.atomic():
            approval.save(force_insert=True)
    except IntegrityError:
        raise Refusal("already_requested", "The same change is already waiting for a second person.") from None
    _record(approval, "requested", {"reason": approval.reason}, actor, now)
    _mail_approvers(approval, now)
    return approval


def approve(*, approval: Approval, staff: Staff, note: str = "", now: datetime) -> None:
    with transaction.atomic():
        _lock_pending(approval)
        if obstacle := why_not(approval, staff):
            raise Refusal("not_your_approval", obstacle, status=403)
        if stale := staleness(approval, now):
            _end(approval, Approval.Status.STALE, stale, SERVER, now)
        else:
            KINDS[approval.kind].apply(approval, now)
            _end(approval, Approval.Status.APPROVED, note, staff.actor, now)
    if stale:
        raise Refusal("approval_stale", f"{stale} It cannot be approved; ask again if it is still wanted.")


@transaction.atomic
def turn_down(*, approval: Approval, staff: Staff, note: str, now: datetime) -> None:
    """The asker withdraws it, or somebody who could approve it rejects it."""
    _lock_pending(approval)
    is_own = approval.requested_by == staff.actor
    if not is_own and not has_role(approval, staff):
        raise Refusal("not_your_approval", "Your role cannot decide this request.", status=403)
    _end(approval, Approval.Status.WITHDRAWN if is_own else Approval.Status.REJECTED, note, staff.actor, now)


def lapse_approvals(*, now: datetime) -> None:
    """Take what can no longer be approved out of everybody's queue."""
    for pk in Approval.objects.filter(status=Approval.Status.PENDING).values_list("pk", flat=True):
        with transaction.atomic():
            approval = Approval.objects.select_for_update().get(pk=pk)
            if approval.is_pending and (why := staleness(approval, now)):
                _end(approval, Approval.Status.STALE, why, SERVER, now)


def why_not(approval: Approval, staff: Staff) -> str:
    """Why this person may not approve it, or "" if they may."""
    if approval.requested_by == staff.actor:
        return "You asked for this, so somebody else must approve it."
    if first_issuer(approval.operator, approval.requested_by) == staff.actor:
        return "You issued the API key that asked for this, so somebody else must approve it."
    if not has_role(approval, staff):
        return f"It needs one of these roles: {', '.join(KINDS[approval.kind].approvers)}."
    return ""


def has_role(approval: Approval, staff: Staff) -> bool:
    works_here = staff.operators.filter(pk=approval.operator_id).exists
    return staff.is_active and (staff.is_superuser or (staff.role in KINDS[approval.kind].approvers and works_here()))


@transaction.atomic
def staleness(approval: Approval, now: datetime) -> str:
    """Why a pending request can no longer be approved, or ""."""
    if approval.expires_at <= now:
        return "Its time ran out."
    if _hash(KINDS[approval.kind].basis(approval.payload)) != approval.basis:
        return "What it would change has changed since it was asked for."
    return ""


def waiting_for(*, operator: Operator, staff: Staff, now: datetime) -> list[Approval]:
    return [each for each in _pending(operator).filter(expires_at__gt=now) if not why_not(each, staff)]


def second_person(*, requested_by: str, made_at: datetime) -> str:
    """Who approved the change that was made for this asker at this instant, or "" if it needed nobody."""
    approved = Approval.objects.filter(decided_at=made_at, requested_by=requested_by, status=Approval.Status.APPROVED)
    return approved.values_list("decided_by", flat=True).first() or ""


def _pending(operator: Operator) -> QuerySet[Approval]:
    return operator.approvals.filter(status=Approval.Status.PENDING)


def _hash(value: object) -> str:
    return digest(json.dumps(value, sort_keys=True, default=str))


def _lock_pending(approval: Approval) -> None:
    approval.refresh_from_db(from_queryset=Approval.objects.select_for_update())
    if not approval.is_pending:
        raise Refusal("approval_decided", f"This request is already {approval.status}.")


def _end(approval: Approval, status: Approval.Status, note: str, actor: str, now: datetime) -> None:
    approval.status, approval.note, approval.decided_by, approval.decided_at = status, note, actor, now
    approval.save(update_fields=["status", "note", "decided_by", "decided_at"])
    _record(approval, status.value, {"requested_by": approval.requested_by, "note": note}, actor, now)
    kind, _, pk = approval.requested_by.partition(":")
    if kind == "staff" and actor != approval.requested_by:
        asker = Staff.objects.filter(pk=pk, operators=approval.operator_id).values_list("email", flat=True)
        subject = f"[{approval.operator.name}] {status.label}: {approval.title}"
        body = f"{approval.title}\n\n{status.label} ({actor_name(actor)}). {note}\n\n{public_url_of(approval)}\n"
        queue_mail(to=asker, subject=subject, body=body, now=now)


def _record(approval: Approval, step: str, body: Json, actor: str, now: datetime) -> None:
    body = {"kind": approval.kind} | body
    record(approval.operator.stream, f"approval.{step}", body, actor=actor, now=now, subject=approval.id)


def _mail_approvers(approval: Approval, now: datetime) -> None:
    lines = [
        f"{actor_name(approval.requested_by)} asks: {approval.title}",
        f"Reason: {approval.reason}",
        "",
        *(f"{label}: {old} → {new}" if old else f"{label}: {new}" for label, old, new in approval.changes),
        "",
        f"Approve or reject it by {when(approval.expires_at, approval.operator)}:",
        public_url_of(approval),
    ]
    approvers = [staff.email for staff in approval.operator.staff.all() if not why_not(approval, staff)]
    subject = f"[{approval.operator.name}] Please approve: {approval.title}"
    queue_mail(to=approvers, subject=subject, body="\n".join(lines) + "\n", now=now)
