"""Recording that a limit is reached, once for each period. The worker does it, so no stake waits for it."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta

from django.db import transaction

from core.events.journal import SERVER, Journal
from wallets.models import Player
from wallets.protection.meters import Meters
from wallets.protection.models import Limit, Meter
from wallets.protection.policy import policy_of
from wallets.protection.standing import Gauge, gauges_of
from wallets.protection.usage import limit_key

logger = logging.getLogger(__name__)

MAX_AT_ONCE = 200
WHILE_A_ROUND_IS_OPEN = timedelta(seconds=5)


def review_due_meters(*, clock: Callable[[], datetime]) -> None:
    due = Meter.objects.filter(review_at__lte=clock()).order_by("review_at").select_related("player")
    for meter in due[:MAX_AT_ONCE]:
        try:
            review(meter.player, now=clock())
        except Exception:  # one player's must not hold up the others'
            logger.exception("Could not review the %s", meter)


@transaction.atomic
def review(player: Player, *, now: datetime) -> None:
    """Bring the player's meter up to date. A limit is reached when it leaves no time, or less than the least bet."""
    player.refresh_from_db(from_queryset=Player.objects.select_for_update(no_key=True))
    journal, policy = Journal(now), policy_of(player.operator, player, now)
    if not policy.needs_usage:
        Meter.objects.filter(pk=player.stream.name).delete()
        return
    meters = Meters(player.operator, journal)
    usage, least_bets = meters.usage(player), meters.meter(player).least_bets
    gauges = gauges_of(policy, usage, now)
    review_at = time_runs_out_at(gauges, now) if usage.running_until > usage.at else None
    for gauge in gauges:
        if not gauge.limit.period or gauge.remaining >= least_bets.get(gauge.limit.currency, 1):
            continue
        body = gauge.as_json(now)
        if gauge.limit.kind == Limit.Kind.LOSS and usage.open_stakes:  # they may yet be won
            review_at = now + WHILE_A_ROUND_IS_OPEN
        elif limit_key(body) not in usage.tallies[gauge.limit.period].reached:
            journal.add(player.stream, "limit.reached", body, actor=SERVER, subject=gauge.limit.id)
    meters.save(player, review_at=review_at)
    journal.write()


def time_runs_out_at(gauges: list[Gauge], now: datetime) -> datetime | None:
    left = [gauge.remaining for gauge in gauges if gauge.limit.kind == Limit.Kind.TIME and gauge.remaining]
    return now + timedelta(seconds=min(left)) if left else None
