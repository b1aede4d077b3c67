"""Scheduled limits, which hold for a period, and player limits.

A bet finds its limits by its own time, so a period starts and ends to the instant. The task only tells seated players.
"""

from datetime import datetime

from django.db import transaction

from core.errors import Invalid, Refusal
from core.events.journal import SERVER
from core.events.models import Event
from core.formats import Json, timestamp, timestamp_or_none
from games.models import Table
from games.tables.changes import Limits, add_limit_version, lock, revise
from games.tables.models import SpecialLimit
from games.tables.terms import limits_json, terms_of
from operators.admin.display import actor_name, when
from wallets.models import Player


def check_special(
    *, table: Table, currency: str, player: Player | None, starts_at: datetime, ends_at: datetime | None
) -> None:
    terms = terms_of(table)
    if currency not in terms.limits:
        detail = f"{table} has no default limits in {currency}. Set those first."
        raise Refusal("currency_not_offered", detail, status=422, field="currency")
    if not ends_at and not player:
        raise Invalid({"ends_at": "Scheduled limits need an end."})
    if ends_at and ends_at <= starts_at:
        raise Invalid({"ends_at": "Must be in the future, and after the start."})
    for other in terms.specials.get((currency, player.id if player else None), ()):
        if other.overlaps(starts_at, ends_at):
            in_words = special_text(SpecialLimit.objects.get(pk=other.pk))
            detail = f"It overlaps the {in_words}, set by {actor_name(other.version.created_by)}."
            raise Refusal("limits_overlap", f"{detail} Cancel those, or choose other times.", field="starts_at")


def period_text(starts_at: datetime | None, ends_at: datetime | None, table: Table) -> str:
    start = f"from {when(starts_at, table.operator)}" if starts_at else "from now"
    return f"{start} to {when(ends_at, table.operator)}" if ends_at else f"{start} on"


def special_text(special: SpecialLimit) -> str:
    """Its amounts, table, player and dates."""
    table, whom = special.table, f" for {special.player}" if special.player_id else ""
    period = period_text(special.starts_at, special.ends_at, table)
    return f"{special.type_name} of {special.version.amounts} at {table}{whom}, {period}"


@transaction.atomic
def set_special(
    *,
    table: Table,
    currency: str,
    limits: Limits,
    player: Player | None = None,
    starts_at: datetime | None = None,
    ends_at: datetime | None = None,
    reason: str,
    actor: str,
    now: datetime,
) -> SpecialLimit:
    starts_at = max(starts_at or now, now)
    check_special(table=lock(table), currency=currency, player=player, starts_at=starts_at, ends_at=ends_at)
    old = terms_of(table).limits_in(currency, now=starts_at)
    special = SpecialLimit.objects.create(
        version=add_limit_version(table, currency, limits, reason, actor, now),
        table=table,
        player=player,
        starts_at=starts_at,
        ends_at=ends_at,
        due_at=starts_at if starts_at > now else ends_at,
    )
    body = _body(special) | {"reason": reason, "old": limits_json(old), "new": limits_json(special.version)}
    revise(table, "limits.scheduled", body, actor, now)
    return special


@transaction.atomic
def cancel_special(*, special: SpecialLimit, reason: str, actor: str, now: datetime) -> None:
    table = lock(special.table)
    live = SpecialLimit.objects.filter(pk=special.pk, closed_at=None).exclude(ends_at__lte=now)
    if not live.update(closed_at=now, cancelled_by=actor, due_at=None):
        raise Refusal("limits_ended", "These limits have already ended or been cancelled.")
    revise(
        table, "limits.cancelled", _body(special) | {"reason": reason, "old": limits_json(special.version)}, actor, now
    )


def cancellation_reason(special: SpecialLimit) -> str:
    events = Event.objects.filter(subject=special.table_id, kind="limits.cancelled")
    return str(events.get(canonical__contains=f'"version":"{special.version_id}"').body["reason"])


def announce_periods(*, now: datetime) -> None:
    for special in SpecialLimit.objects.filter(due_at__lte=now).select_related("table", "version"):
        with transaction.atomic():
            table, has_ended = lock(special.table), not special.holds_at(now)
            then = {"due_at": None, "closed_at": now} if has_ended else {"due_at": special.ends_at}
            if SpecialLimit.objects.filter(pk=special.pk, due_at=special.due_at).update(**then):
                revise(table, "limits.ended" if has_ended else "limits.started", _body(special), SERVER, now)


def _body(special: SpecialLimit) -> Json:
    return {
        "version": str(special.version_id),
        "currency": special.version.currency,
        "player": str(special.player_id) if special.player_id else None,
        "starts_at": timestamp(special.starts_at),
        "ends_at": timestamp_or_none(special.ends_at),
    }
