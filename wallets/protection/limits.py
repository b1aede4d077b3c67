"""Setting limits: tighter at once, looser after a day."""

from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction

from core.errors import Invalid
from core.events.journal import Journal, record
from core.formats import Json, timestamp_or_none
from operators.models import Operator
from wallets.models import Player
from wallets.protection.meters import Meters
from wallets.protection.models import Limit
from wallets.protection.policy import policy_of, require_real
from wallets.protection.reached import review
from wallets.protection.revisions import revise_operator, revise_player
from wallets.protection.standing import MONEY_KINDS, Gauge, gauges_of, limit_json

COOLING_OFF = timedelta(hours=24)
MIN_SECONDS, MAX_SECONDS = 60, 31 * 24 * 3600


@transaction.atomic
def set_limit(
    *,
    operator: Operator,
    player: Player | None,
    source: str,
    kind: str,
    period: str = "",
    currency: str = "",
    amount: int | None,
    reason: str = "",
    actor: str,
    now: datetime,
) -> Limit:
    """With no player it binds each of the operator's. An amount of None removes it. Repeating a call is harmless."""
    _check(operator, kind, period, currency, amount)
    if player:
        require_real(player)
        revise_player(player)
    else:
        revise_operator(operator)
    slot = {"operator": operator, "player": player, "source": source, "kind": kind, "period": period}
    limit = Limit.objects.filter(**slot, currency=currency).first() or Limit(**slot, currency=currency)
    old = limit_json(limit, now)
    _change(limit, amount, now)
    if (new := limit_json(limit, now)) == old:
        return limit
    limit.changed_at = now
    limit.save()
    changes = {
        when: {key: each.pop(key) for key in ("amount", "pending")} for when, each in (("old", old), ("new", new))
    }
    body = new | changes | {"reason": reason}
    record((player or operator).stream, "limit.set", body, actor=actor, now=now, subject=limit.id)
    if player:
        review(player, now=now)
    return limit


def acknowledge_reality_check(*, player: Player, session_id: UUID, actor: str, now: datetime) -> None:
    if policy_of(player.operator, player, now).needs_usage:
        with transaction.atomic():
            record(player.stream, "reality_check.acknowledged", {}, actor=actor, now=now, subject=session_id)
        review(player, now=now)  # or a client that repeats this would lengthen what each request must read


def gauges_now(player: Player, now: datetime) -> list[Gauge]:
    """Every limit that binds the player, with its use so far."""
    policy = policy_of(player.operator, player, now)
    return gauges_of(policy, Meters(player.operator, Journal(now)).usage(player), now) if policy.needs_usage else []


def protection_json(player: Player, now: datetime) -> Json:
    exclusion = policy_of(player.operator, player, now).exclusion
    return {
        "limits": [gauge.as_json(now) for gauge in gauges_now(player, now)],
        "exclusion": exclusion and {"source": exclusion.public_source, "until": timestamp_or_none(exclusion.ends_at)},
    }


def _change(limit: Limit, amount: int | None, now: datetime) -> None:
    current = limit.amount_at(now)
    if current is None or (amount is not None and amount <= current):
        limit.amount, limit.looser_amount, limit.loosens_at = amount, None, None
    elif not (limit.is_loosening(now) and limit.looser_amount == amount):
        limit.amount, limit.looser_amount, limit.loosens_at = current, amount, now + COOLING_OFF


def _check(operator: Operator, kind: str, period: str, currency: str, amount: int | None) -> None:
    faults = {}
    if (kind == Limit.Kind.REALITY_CHECK) == bool(period):
        faults["period"] = "A reality check has no period." if period else "Say whether it is for a day, week or month."
    if (kind in MONEY_KINDS) != bool(currency):
        faults["currency"] = "Only a stake or loss limit has one." if currency else f"A {kind} limit needs one."
    if kind not in MONEY_KINDS and amount is not None and not MIN_SECONDS <= amount <= MAX_SECONDS:
        faults["amount"] = f"Must be from a minute to 31 days ({MIN_SECONDS} to {MAX_SECONDS} seconds)."
    if faults:
        raise Invalid(faults)
    if currency:
        operator.require_currency(currency)
