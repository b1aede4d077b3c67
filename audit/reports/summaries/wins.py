"""Large wins: the threshold that an operator sets, and the bets that reach it."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from django.db import transaction

from audit.event_kinds import WIN_LARGE, WIN_THRESHOLD_CHANGED, Threshold
from audit.reports.models import LargeWin, WinThreshold
from core.events.journal import SERVER, record
from games.models import Bet, LimitVersion
from operators.models import Operator


def thresholds_of(operator: Operator) -> dict[str, int | None]:
    """Returns the thresholds in force, by currency. None stands for the maximum bet of each table."""
    chosen = WinThreshold.objects.filter(operator=operator).order_by("since", "pk").values_list("currency", "amount")
    return dict.fromkeys(operator.currencies) | dict(chosen)


@transaction.atomic
def set_thresholds(
    *, operator: Operator, amounts: Mapping[str, int | None], reason: str, actor: str, now: datetime
) -> None:
    """Sets the thresholds for the bets that settle from now on."""
    old = thresholds_of(operator)
    for currency, amount in amounts.items():
        operator.require_currency(currency)
        if amount != old[currency]:
            WinThreshold.objects.create(operator=operator, currency=currency, amount=amount, since=now)
            changed = WIN_THRESHOLD_CHANGED(reason, currency, Threshold(old[currency]), Threshold(amount))
            record(operator.stream, changed, actor=actor, now=now)


def record_large_wins(operator: Operator, settled: Sequence[Bet]) -> None:
    """Records each large win among these bets as an event of the operator's stream, once."""
    winners = [(bet, won) for bet in settled if (won := (bet.returned or 0) - (bet.staked or 0)) > 0]
    if not winners:
        return
    chosen = list(WinThreshold.objects.filter(operator=operator).order_by("-since", "-pk"))
    limits = LimitVersion.objects.in_bulk({bet.limit_version_id for bet, _ in winners})
    for bet, won in winners:
        won_at = bet.ended_at or bet.placed_at
        in_force = (each.amount for each in chosen if each.currency == bet.currency and each.since <= won_at)
        threshold = next(in_force, None) or limits[bet.limit_version_id].max_bet
        if won >= threshold and not LargeWin.objects.filter(bet=bet).exists():
            place = {"operator": operator, "table_id": bet.table_id, "currency": bet.currency}
            LargeWin.objects.create(bet=bet, threshold=threshold, won_at=won_at, **place)
            win = WIN_LARGE(bet.player_id, bet.id, bet.currency, won)
            record(operator.stream, win, actor=SERVER, now=won_at, subject=bet.round_id)
