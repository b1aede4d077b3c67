"""What rounds, and the money of their bets, add to the days of their tables."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from uuid import UUID

from django.db.models import F

from audit.reports.models import PlayDay
from audit.reports.summaries.money import Movement
from audit.reports.summaries.rows import SummaryRows
from games.maths.monitor import SettledBet, Sums
from games.models import Bet
from wallets.models import Adjustment


def counted_bets(round_ids: Iterable[UUID]) -> list[Bet]:
    bets = Bet.objects.filter(round_id__in=round_ids, is_test=False).exclude(status=Bet.Status.TAKEN_BACK)
    return list(bets.annotate(rule_version_id=F("round__rule_version_id")))


def add_settled(rows: SummaryRows[PlayDay], bets: Iterable[Bet]) -> None:
    for together in _by_round(bets):
        day = _day_of_round(rows, together[0])
        sums = Sums.of_round(SettledBet(bet.seat, bet.amount, result=0) for bet in together)
        day.rounds += 1
        day.initial_bets += sums.amount
        day.round_squares += sums.round_squares
        day.seat_squares += sums.seat_squares
        for bet in together:
            day.bets += 1
            day.staked += bet.staked or 0
            day.returned += bet.returned or 0
            day.insurance_staked += bet.insurance_staked
            day.insurance_returned += bet.insurance_returned


def add_voided(rows: SummaryRows[PlayDay], bets: Iterable[Bet]) -> None:
    for together in _by_round(bets):
        day = _day_of_round(rows, together[0])
        day.void_rounds += 1
        day.void_stakes += sum(bet.staked or 0 for bet in together)


def add_held(rows: SummaryRows[PlayDay], movements: Sequence[Movement]) -> None:
    places = _places(movement.bet_id for movement in movements)
    for movement in movements:
        if movement.bet_id in places:
            rows.get(movement.time, **places[movement.bet_id]).held_change += movement.to_held


def add_corrections(rows: SummaryRows[PlayDay], adjustment_ids: Iterable[UUID]) -> None:
    """Adds voids and refunds of settled bets. The day on which the bet was played stays as it was reported."""
    adjustments = list(Adjustment.objects.filter(pk__in=adjustment_ids))
    places = _places(adjustment.bet_id for adjustment in adjustments)
    for adjustment in adjustments:
        if adjustment.bet_id in places:
            day = rows.get(adjustment.created_at, **places[adjustment.bet_id])
            day.adjustments += 1
            day.adjusted += adjustment.amount


def _places(bet_ids: Iterable[UUID | None]) -> dict[UUID, dict[str, object]]:
    """Which row of a day each bet belongs to. A test account's has none."""
    bets = Bet.objects.filter(pk__in={pk for pk in bet_ids if pk}, is_test=False)
    return {
        pk: {"table_id": table_id, "rule_version_id": version_id, "currency": currency}
        for pk, table_id, version_id, currency in bets.values_list("pk", "table", "round__rule_version", "currency")
    }


def _by_round(bets: Iterable[Bet]) -> Iterable[list[Bet]]:
    """A shared round counts once in each currency that was bet in it."""
    rounds: dict[tuple[UUID, str], list[Bet]] = defaultdict(list)
    for bet in bets:
        rounds[bet.round_id, bet.currency].append(bet)
    return rounds.values()


def _day_of_round(rows: SummaryRows[PlayDay], bet: Bet) -> PlayDay:
    ended_at: datetime = bet.ended_at  # type: ignore[assignment]
    rule_version_id: UUID = bet.rule_version_id  # type: ignore[attr-defined]
    day = rows.get(ended_at, table_id=bet.table_id, rule_version_id=rule_version_id, currency=bet.currency)
    day.first_opened_at = min(day.first_opened_at or bet.round_opened_at, bet.round_opened_at)
    day.last_opened_at = max(day.last_opened_at or bet.round_opened_at, bet.round_opened_at)
    return day
