"""Changing who works for an operator. Access that is given needs a second person; access that is taken does not."""

from datetime import datetime

from django.db import transaction

from events.formats import Json
from events.journal import record
from operators.admin.display import url_of
from operators.approvals.deciding import Change, request_approval
from operators.approvals.kinds import Kind, register
from operators.approvals.models import Approval
from operators.models import Operator, Staff
from operators.refusals import Refusal
from operators.staff.invitations import account_of, end_invitations, invite, parse_email
from operators.staff.logins import note, unlock

KEEPERS = (Staff.Role.MANAGER, Staff.Role.COMPLIANCE)


def propose_invitation(
    *, operator: Operator, email: str, role: str, reason: str, actor: str, now: datetime
) -> Approval:
    email = parse_email(email)
    account = account_of(email)
    member = account if account and account.operators.contains(operator) else None
    if member:
        _require_own(member, operator)
    changes = [Change("Role", member.get_role_display() if member else "No access", Staff.Role(role).label)]
    return request_approval(
        kind=INVITATION,
        operator=operator,
        title=f"Send {email} a link to set a new password and two-factor" if member else f"Invite {email}",
        changes=changes,
        payload={"email": email, "role": role},
        reason=reason,
        actor=actor,
        now=now,
    )


def propose_role(*, operator: Operator, staff: Staff, role: str, reason: str, actor: str, now: datetime) -> Approval:
    _require_own(staff, operator)
    if role == staff.role:
        raise Refusal("role_unchanged", "This is their role now.", field="role")
    return request_approval(
        kind=ROLE,
        operator=operator,
        title=f"Change the role of {staff.get_full_name() or staff.username}",
        changes=[Change("Role", staff.get_role_display(), Staff.Role(role).label)],
        payload={"staff": staff.pk, "role": role},
        reason=reason,
        link=url_of(staff),
        actor=actor,
        now=now,
    )


@transaction.atomic
def remove_staff(*, operator: Operator, staff: Staff, reason: str, actor: str, now: datetime) -> None:
    """It holds from their next request. The account stays, so that its name stays on what it did."""
    if staff.actor == actor:
        raise Refusal("own_access", "Ask a colleague to remove you, so that somebody is left.")
    body = {"staff": staff.actor, "reason": reason, "old": {"role": staff.role}, "new": {"role": None}}
    end_invitations(operator=operator, email=staff.email, now=now)
    staff.operators.remove(operator)
    record(operator.stream, "staff.removed", body, actor=actor, now=now)


@transaction.atomic
def unlock_staff(*, staff: Staff, actor: str, now: datetime) -> None:
    unlock(staff)
    note(staff, "login.unlocked", actor=actor, now=now)


def _require_own(staff: Staff, operator: Operator) -> None:
    if staff.is_superuser or staff.operators.exclude(pk=operator.pk).exists():
        detail = "This login serves more than this operator, so only the server's `invite` command can change it."
        raise Refusal("shared_staff", detail)


def _invite(approval: Approval, now: datetime) -> None:
    invite(operator=approval.operator, **approval.payload, actor=approval.requested_by, now=now)


def _standing_of_invited(payload: Json) -> object:
    account = account_of(payload["email"])
    return _standing({"staff": account.pk}) if account else None


def _standing(payload: Json) -> object:
    staff = Staff.objects.select_for_update(no_key=True).get(pk=payload["staff"])
    return [staff.role, *staff.operators.order_by("pk").values_list("pk", flat=True)]


def _change_role(approval: Approval, now: datetime) -> None:
    staff = Staff.objects.get(pk=approval.payload["staff"])
    body = {"reason": approval.reason, "old": {"role": staff.role}, "new": {"role": approval.payload["role"]}}
    staff.role = approval.payload["role"]
    staff.save(update_fields=["role"])
    end_invitations(operator=approval.operator, email=staff.email, now=now)  # a reset link holds the old role
    note(staff, "role.changed", body, actor=approval.requested_by, now=now)


INVITATION = register(Kind(name="invitation", approvers=KEEPERS, apply=_invite, basis=_standing_of_invited))
ROLE = register(Kind(name="role", approvers=KEEPERS, apply=_change_role, basis=_standing))
