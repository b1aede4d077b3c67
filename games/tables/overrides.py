"""Limit overrides: scheduled limits, which apply for a period, and player limits.

A bet finds its limits by its own time, so a period starts and ends to the instant. The task only tells seated players.
"""

from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from core.errors import Invalid, Refusal
from core.events.journal import SERVER
from core.events.models import Event
from core.locking import lock
from games.event_kinds import LIMITS_CANCELLED, LIMITS_ENDED, LIMITS_SCHEDULED, LIMITS_STARTED
from games.models import Table
from games.tables.changes import Limits, add_limit_version, bet_limits, revise
from games.tables.config import config_of
from games.tables.models import LimitOverride
from operators.admin.display import actor_name, when
from wallets.models import Player


def live_overrides(now: datetime) -> QuerySet[LimitOverride]:
    """Returns the overrides that are in force or still to come."""
    return LimitOverride.objects.filter(closed_at=None).exclude(ends_at__lte=now)


def check_override(
    table: Table, currency: str, player: Player | None, starts_at: datetime, ends_at: datetime | None
) -> None:
    config = config_of(table)
    if currency not in config.limits:
        detail = f"{table} has no default limits in {currency}. Set those first."
        raise Refusal("currency_not_offered", detail, status=422, field="currency")
    if not ends_at and not player:
        raise Invalid({"ends_at": "Scheduled limits need an end."})
    if ends_at and ends_at <= starts_at:
        raise Invalid({"ends_at": "Must be in the future, and after the start."})
    for other in config.overrides.get((currency, player.id if player else None), ()):
        if other.overlaps(starts_at, ends_at):
            in_words = override_text(LimitOverride.objects.get(pk=other.pk))
            detail = f"It overlaps the {in_words}, set by {actor_name(other.version.created_by)}."
            raise Refusal("limits_overlap", f"{detail} Cancel those, or choose other times.", field="starts_at")


def period_text(starts_at: datetime | None, ends_at: datetime | None, table: Table) -> str:
    start = f"from {when(starts_at, table.operator)}" if starts_at else "from now"
    return f"{start} to {when(ends_at, table.operator)}" if ends_at else f"{start} on"


def override_text(override: LimitOverride) -> str:
    """Describes an override by its amounts, table, player and dates."""
    table, whom = override.table, f" for {override.player}" if override.player_id else ""
    period = period_text(override.starts_at, override.ends_at, table)
    return f"{override.type_name} of {override.version.amounts} at {table}{whom}, {period}"


@transaction.atomic
def set_override(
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
) -> LimitOverride:
    starts_at = max(starts_at or now, now)
    check_override(lock(table), currency, player, starts_at, ends_at)
    old = config_of(table).limits_in(currency, now=starts_at)
    override = LimitOverride.objects.create(
        version=add_limit_version(table, currency, limits, reason, actor, now),
        table=table,
        player=player,
        starts_at=starts_at,
        ends_at=ends_at,
        due_at=starts_at if starts_at > now else ends_at,
    )
    scheduled = LIMITS_SCHEDULED(*_terms(override), reason, bet_limits(old), bet_limits(override.version))
    revise(table, scheduled, actor, now)
    return override


@transaction.atomic
def cancel_override(*, override: LimitOverride, reason: str, actor: str, now: datetime) -> None:
    table = lock(override.table)
    if not live_overrides(now).filter(pk=override.pk).update(closed_at=now, cancelled_by=actor, due_at=None):
        raise Refusal("limits_ended", "These limits have already ended or been cancelled.")
    revise(table, LIMITS_CANCELLED(*_terms(override), reason, bet_limits(override.version)), actor, now)


def cancellation_reason(override: LimitOverride) -> str:
    events = Event.objects.filter(subject=override.table_id, kind=LIMITS_CANCELLED)
    return LIMITS_CANCELLED.read(events.get(canonical__contains=f'"version":"{override.version_id}"')).reason or ""


def announce_periods(*, now: datetime) -> None:
    for override in LimitOverride.objects.filter(due_at__lte=now).select_related("table", "version"):
        with transaction.atomic():
            table, has_ended = lock(override.table), not override.holds_at(now)
            then = {"due_at": None, "closed_at": now} if has_ended else {"due_at": override.ends_at}
            if LimitOverride.objects.filter(pk=override.pk, due_at=override.due_at).update(**then):
                revise(table, (LIMITS_ENDED if has_ended else LIMITS_STARTED)(*_terms(override)), SERVER, now)


def _terms(override: LimitOverride) -> tuple[UUID, str, UUID | None, datetime, datetime | None]:
    """Returns the fields with which each event about an override starts."""
    return override.version_id, override.version.currency, override.player_id, override.starts_at, override.ends_at
