"""Reconciles one file, and stores the result."""

import hashlib
from collections.abc import Collection
from datetime import date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from django.db import transaction

from core.errors import Invalid
from core.events.journal import record
from core.formats import Json
from operators.models import Operator
from wallets.event_kinds import STATEMENT_RECONCILED
from wallets.reconciliation.comparison import compare
from wallets.reconciliation.findings import CATEGORIES, stored
from wallets.reconciliation.matching import Period, operators_that_know
from wallets.reconciliation.models import Reconciliation
from wallets.reconciliation.statement import Hints, Line, read_statement


class Result(NamedTuple):
    kept: Reconciliation
    whole: Json  # with every finding


def reconcile(
    *,
    content: bytes,
    file_name: str,
    operator: Operator | None,
    first_day: date,
    last_day: date,
    types: Collection[str] = (),
    time_zone: str = "",
    hints: Hints,
    actor: str,
    now: datetime,
) -> Result:
    """The operator defaults to the one whose transfers the statement names, and the time zone to that operator's."""
    for field, day in (("from", first_day), ("to", last_day)):
        if not 2000 <= day.year < 3000:
            raise Invalid({field: f"{day} is not a day of this ledger."})
    if last_day < first_day:
        raise Invalid({"to": "The last day is before the first."})
    lines = read_statement(content, hints)
    operator = operator or _find_operator(lines)
    zone = ZoneInfo(time_zone or operator.time_zone)
    period = Period(*(datetime.combine(day, time(), zone) for day in (first_day, last_day + timedelta(days=1))))
    whole = compare(operator, lines, period, types=types, operator_side=hints.operator_side)

    counts = {"lines": whole["lines"], "agreed": whole["agreed"]} | {name: len(whole[name]) for name in CATEGORIES}
    with transaction.atomic():
        kept = operator.reconciliations.create(
            file_name="".join(filter(str.isprintable, file_name))[-200:],
            sha256=hashlib.sha256(content).hexdigest(),
            since=period.since,
            until=period.until,
            kinds=whole["kinds"],
            made_by=actor,
            made_at=now,
            **counts,
            **stored(whole),
        )
        reconciled = STATEMENT_RECONCILED(kept.sha256, whole["from"], whole["to"], **counts, kinds=kept.kinds)
        record(operator.stream, reconciled, actor=actor, now=now, subject=kept.id)
    return Result(kept, whole)


def _find_operator(lines: list[Line]) -> Operator:
    everyone = list(Operator.objects.order_by("slug"))
    if len(found := everyone if len(everyone) == 1 else operators_that_know(lines)) != 1:
        raise Invalid({"operator": f"Name one of {', '.join(each.slug for each in everyone) or 'none yet'}."})
    return found[0]
