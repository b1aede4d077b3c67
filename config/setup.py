"""Taking on a real operator: all of it, or nothing."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from django.db import transaction

from games.engine.rules import PRESETS
from games.tables.changes import Limits, change_limits, create_preset_table
from operators.command import ACTOR
from operators.keys import issue_key
from operators.models import Operator, Staff
from operators.onboarding import create_operator
from operators.refusals import Invalid
from operators.staff.invitations import invite, parse_email

USUAL_LIMITS = Limits(100, 50_000)


class Invited(NamedTuple):
    role: str
    email: str
    url: str


class Setup(NamedTuple):
    operator: Operator
    key: str
    invitations: list[Invited]


@transaction.atomic
def set_up(
    *,
    currencies: Sequence[str],
    tables: Sequence[str],
    limits: Mapping[str, Limits],
    manager: str,
    compliance: str,
    now: datetime,
    **details: str,
) -> Setup:
    """`details` are `create_operator`'s. A currency with no `limits` gets the usual ones."""
    emails = {
        Staff.Role.MANAGER.value: parse_email(manager, field="manager"),
        Staff.Role.COMPLIANCE.value: parse_email(compliance, field="compliance"),
    }
    if len(set(emails.values())) < 2:
        raise Invalid({"compliance": "Must be another person than the manager: some changes need four eyes."})
    if unknown := [preset for preset in tables if preset not in PRESETS]:
        raise Invalid({"tables": f"{unknown[0]!r} is none of {', '.join(PRESETS)}."})
    operator = create_operator(currencies=currencies, **details, actor=ACTOR, now=now)
    for currency in limits:
        operator.require_currency(currency)
    for preset in dict.fromkeys(tables):
        table = create_preset_table(operator=operator, preset=preset, actor=ACTOR, now=now)
        for currency in operator.currencies:
            bets = limits.get(currency, USUAL_LIMITS)._asdict()
            change_limits(table=table, currency=currency, **bets, actor=ACTOR, now=now)
    invitations = [
        Invited(role, email, invite(operator=operator, email=email, role=role, actor=ACTOR, now=now))
        for role, email in emails.items()
    ]
    return Setup(operator, issue_key(operator=operator, label="First key", actor=ACTOR, now=now), invitations)
