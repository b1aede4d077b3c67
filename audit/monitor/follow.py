"""Grades each settled round once, following the leaves as far as the reports' summaries have, and never further."""

from collections import defaultdict
from datetime import date, datetime
from typing import NamedTuple
from uuid import UUID

from django.db import transaction

from audit.monitor.grades import GradedRound, graded_rounds
from audit.monitor.models import GradedDay, GradingPosition
from audit.reports import models as reports
from audit.reports.days import day_of
from core.events.models import Leaf
from games.models import Bet
from operators.alerts.raising import raise_alert
from operators.models import Operator
from operators.workers import for_each_operator

BATCH = 2000  # of the operator's own leaves, which is some 200 rounds


class _Day(NamedTuple):
    day: date
    rule_version_id: UUID
    currency: str


def grade_all(*, now: datetime) -> None:
    for_each_operator(lambda operator: grade_rounds(operator=operator, now=now), doing="grade the rounds")


def grade_rounds(*, operator: Operator, max_batches: int = 20, now: datetime) -> bool:
    """Returns whether the grades have come as far as the summaries were."""
    summed = reports.Position.objects.filter(operator=operator, time_zone=operator.time_zone).first()
    if not summed:
        return False
    position, _ = GradingPosition.objects.get_or_create(operator=operator, defaults={"time_zone": operator.time_zone})
    for _batch in range(max_batches):
        first = position.next_leaf if position.time_zone == operator.time_zone else 0
        if first >= summed.next_leaf:
            break
        end = _end_of_batch(operator, first, summed.next_leaf)
        # Graded before the transaction starts, since on SQLite that holds up every bet.
        position = _store(operator, position, end, _graded(operator, first, end), now)
    return position.time_zone == operator.time_zone and position.next_leaf >= summed.next_leaf


def _end_of_batch(operator: Operator, first: int, stop: int) -> int:
    """Other operators' leaves cost nothing, or a new one would wait while the whole log before it is passed over."""
    own = Leaf.objects.filter(operator_id=operator.id, index__gte=first, index__lt=stop).order_by("index")
    return next(iter(own.values_list("index", flat=True)[BATCH : BATCH + 1]), stop)


def _graded(operator: Operator, first: int, end: int) -> list[GradedRound]:
    leaves = Leaf.objects.filter(operator_id=operator.id, index__gte=first, index__lt=end, event__kind="round.settled")
    round_ids = [subject for subject in leaves.values_list("event__subject", flat=True) if subject]
    return list(graded_rounds(Bet.objects.filter(round_id__in=round_ids, is_test=False)))


@transaction.atomic
def _store(
    operator: Operator, read: GradingPosition, end: int, rounds: list[GradedRound], now: datetime
) -> GradingPosition:
    position = GradingPosition.objects.select_for_update().get(operator=operator)
    if (position.next_leaf, position.time_zone) != (read.next_leaf, read.time_zone):
        return position  # another worker was quicker
    if position.time_zone != operator.time_zone:
        GradedDay.objects.filter(operator=operator).delete()  # the days have moved, so grading has started again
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
    position.next_leaf, position.time_zone = end, operator.time_zone
    position.save()
    return position


def _add(day: GradedDay, rounds: list[GradedRound]) -> None:
    day.rounds += len(rounds)
    for graded in (graded for each in rounds for graded in each.bets):
        day.decisions += len(graded.bet.made)
        day.wrong_decisions += graded.wrong_decisions
        day.mistakes += graded.settled.mistakes
        day.server_mistakes += graded.server_mistakes
    day.save()
