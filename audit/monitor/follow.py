"""Grades each settled round once. It follows the log as far as the reports' summaries have, and never further."""

from collections import defaultdict
from datetime import date, datetime
from functools import partial
from typing import NamedTuple
from uuid import UUID

from audit.monitor.grades import GradedRound, graded_rounds
from audit.monitor.models import GradedDay, GradingPosition
from audit.reports import models as reports
from audit.reports.days import day_of
from games.models import Bet
from operators.alerts.raising import raise_alert
from operators.models import Operator

BATCH = 2000  # events, which is some 200 rounds


class _Day(NamedTuple):
    day: date
    rule_version_id: UUID
    currency: str


def grade_rounds(*, operator: Operator, max_batches: int = 20, now: datetime) -> bool:
    """Returns whether the grades have come as far as the summaries were."""
    if not (summarised := reports.Position.objects.filter(operator=operator).first()):
        return False
    position, _ = GradingPosition.objects.get_or_create(operator=operator)
    for batch in position.batches(size=BATCH, stop=summarised.next_leaf, max_batches=max_batches):
        round_ids = [pk for pk in batch.events.filter(kind="round.settled").values_list("subject", flat=True) if pk]
        # The rounds are graded before the transaction starts, since on SQLite that holds up every bet.
        rounds = list(graded_rounds(Bet.objects.filter(round_id__in=round_ids, is_test=False)))
        position.advance(batch.stop, partial(_store, operator, rounds, now))
    return position.next_leaf >= summarised.next_leaf


def _store(operator: Operator, rounds: list[GradedRound], now: datetime) -> None:
    days: dict[_Day, list[GradedRound]] = defaultdict(list)
    for each in rounds:
        ended_at: datetime = each.bets[0].bet.ended_at  # type: ignore[assignment]
        days[_Day(day_of(ended_at, operator), each.book.id, each.currency)].append(each)
    for key, of_day in days.items():
        _add(GradedDay.objects.get_or_create(operator=operator, **key._asdict())[0], of_day)
    if broken := [each.id for each in rounds if any(graded.grades is None for graded in each.bets)]:
        detail = (
            f"The cards and decisions of round {broken[0]} do not fit its rules, so it counts as played without a "
            "mistake. There may be others: run `replay --all`."
        )
        title = "A settled round cannot be graded"
        raise_alert(operator=operator, key="round-ungraded", title=title, detail=detail, critical=True, now=now)


def _add(day: GradedDay, rounds: list[GradedRound]) -> None:
    day.rounds += len(rounds)
    for graded in (graded for each in rounds for graded in each.bets):
        day.decisions += len(graded.bet.made)
        day.wrong_decisions += graded.wrong_decisions
        day.mistakes += graded.settled.mistakes
        day.server_mistakes += graded.server_mistakes
    day.save()
