"""Invitations. The same kind of link resets the login of a staff member who has lost their password or phone."""

from datetime import datetime, timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.db.models import Q
from django.urls import reverse

from core.commands import ACTOR
from core.errors import Invalid, Refusal
from core.events.journal import record
from core.locking import lock
from core.tokens import digest, new_token
from operators.admin.display import when
from operators.alerts.mail import queue_mail
from operators.approvals.deciding import has_pending_access_request
from operators.event_kinds import INVITATION_WITHDRAWN, ROLE_CHANGED, STAFF_INVITED, STAFF_JOINED
from operators.models import Operator, Staff
from operators.staff.logins import record_staff_event, revoke_login, unlock
from operators.staff.models import Invitation, SecondFactor

LIFETIME = timedelta(days=3)


def parse_email(text: str, *, field: str = "email") -> str:
    email = text.strip().lower()
    try:
        validate_email(email)
    except ValidationError:
        raise Invalid({field: f"{text!r} is not an email address."}) from None
    if len(email) > 150:
        raise Invalid({field: "Must be 150 characters at most."})
    return email


def account_of(email: str) -> Staff | None:
    return Staff.objects.filter(Q(username__iexact=email) | Q(email__iexact=email)).order_by("pk").first()


@transaction.atomic
def invite(*, operator: Operator, email: str, role: str, actor: str, now: datetime) -> str:
    """Emails the link, and returns it. It replaces any earlier link for this address.

    Where the link is a reset, the old password, second factor and sessions end now, since a thief may hold them.
    """
    email, token = parse_email(email), new_token("ci")
    account = _locked_account(email)
    end_invitations(operator=operator, email=email, now=now)
    invitation = operator.invitations.create(
        email=email, role=role, digest=digest(token), created_by=actor, created_at=now, ends_at=now + LIFETIME
    )
    record(operator.stream, STAFF_INVITED(role), actor=actor, now=now, subject=invitation.id)
    if account and not keeps_login(invitation):
        revoke_login(account, actor=actor, now=now)
    url = settings.PUBLIC_URL + reverse("admin:join", args=[token])
    body = (
        f"You are invited to the back office of {operator.name}, in the role “{Staff.Role(role).label}”.\n\n"
        f"Choose your password here by {when(invitation.ends_at, operator)}. The link works once.\n{url}\n"
    )
    queue_mail(to=[email], subject=f"[{operator.name}] Your invitation to Cutcard", body=body, now=now)
    return url


def end_invitations(*, operator: Operator, email: str, now: datetime) -> None:
    operator.invitations.filter(email=email.lower(), ends_at__gt=now).update(ends_at=now)


@transaction.atomic
def withdraw_invitation(*, invitation: Invitation, actor: str, now: datetime) -> None:
    if Invitation.objects.filter(pk=invitation.pk, ends_at__gt=now).update(ends_at=now):
        record(invitation.operator.stream, INVITATION_WITHDRAWN(), actor=actor, now=now, subject=invitation.id)


def find_invitation(*, token: str, now: datetime) -> Invitation | None:
    return Invitation.objects.filter(digest=digest(token), ends_at__gt=now).first()


def keeps_login(invitation: Invitation) -> Staff | None:
    """Returns the account if accepting only adds an operator to it. No operator may reset another's login."""
    account = account_of(invitation.email)
    if not account or (invitation.created_by == ACTOR and account.operators.contains(invitation.operator)):
        return None
    return account if account.is_superuser or account.operators.exclude(pk=invitation.operator_id).exists() else None


@transaction.atomic
def accept_invitation(*, invitation: Invitation, name: str = "", password: str = "", now: datetime) -> Staff:
    account = _locked_account(invitation.email)
    if not Invitation.objects.filter(pk=invitation.pk, ends_at=invitation.ends_at).update(ends_at=now):
        raise Refusal("invitation_used", "This invitation has been used or withdrawn.")
    if staff := keeps_login(invitation):
        if staff.role != invitation.role:
            raise Refusal("role_differs", f"A person has one role, and yours is {staff.role}. Ask to be invited in it.")
        if has_pending_access_request(staff):  # a login that serves two operators is beyond such a request's reach
            raise Refusal("request_pending", "A pending request about your access must be decided first.")
    else:
        staff = account or Staff(username=invitation.email, date_joined=now)
        if account and account.role != invitation.role:
            changed = ROLE_CHANGED(account.actor, {"role": account.role}, {"role": invitation.role})
            record_staff_event(account, changed, actor=invitation.created_by, now=now)
        staff.email, staff.role, staff.is_staff, staff.is_active = invitation.email, invitation.role, True, True
        staff.first_name, staff.last_name = name, ""
        staff.set_password(password)
        staff.save()
        SecondFactor.objects.filter(staff=staff).delete()
        unlock(staff)
    staff.operators.add(invitation.operator)
    record_staff_event(staff, STAFF_JOINED(staff.actor, staff.role, invitation.created_by), now=now)
    return staff


def _locked_account(email: str) -> Staff | None:
    """Locks the account, which must be done before its invitations are locked, as a change of role does."""
    account = account_of(email)
    return account and lock(account)
