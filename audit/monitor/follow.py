"""Grades each settled round once. It follows the log as far as the reports' summaries have, and never further."""

from datetime import datetime
from functools import partial

from audit.monitor.grades import GradedRound, graded_rounds
from audit.monitor.models import GradedDay, GradingPosition
from audit.reports import models as reports
from audit.reports.summaries.rows import SummaryRows
from games.event_kinds import ROUND_SETTLED
from games.models import Bet
from operators.alerts.raising import raise_alert
from operators.models import Operator

BATCH = 2000  # events, which is some 200 rounds


def grade_rounds(*, operator: Operator, max_batches: int = 20, now: datetime) -> bool:
    """Returns whether the grades have come as far as the summaries were."""
    if not (summarised := reports.Position.objects.filter(operator=operator).first()):
        return False
    position, _ = GradingPosition.objects.get_or_create(operator=operator)
    for batch in position.batches(size=BATCH, stop=summarised.next_leaf, max_batches=max_batches):
        round_ids = [pk for pk in batch.events.filter(kind=ROUND_SETTLED).values_list("subject", flat=True) if pk]
        # The rounds are graded before the transaction starts, since on SQLite that holds up every bet.
        rounds = list(graded_rounds(Bet.objects.filter(round_id__in=round_ids, is_test=False)))
        position.advance(batch.stop, partial(_store, operator, rounds, now))
    return position.next_leaf >= summarised.next_leaf


def _store(operator: Operator, rounds: list[GradedRound], now: datetime) -> None:
    days = SummaryRows(GradedDay, operator)
    for each in rounds:
        ended_at: datetime = each.bets[0].bet.ended_at  # type: ignore[assignment]
        day = days.get(ended_at, rule_version_id=each.book.id, currency=each.currency)
        day.rounds += 1
        for graded in each.bets:
            day.decisions += len(graded.bet.made)
            day.wrong_decisions += graded.wrong_decisions
            day.mistakes += graded.settled.mistakes
            day.server_mistakes += graded.server_mistakes
    days.save()
    if broken := [each.id for each in rounds if any(graded.grades is None for graded in each.bets)]:
        detail = (
            f"The cards and decisions of round {broken[0]} do not fit its rules, so it counts as played without a "
            "mistake. There may be others: run `replay --all`."
        )
        title = "A settled round cannot be graded"
        raise_alert(operator=operator, key="round-ungraded", title=title, detail=detail, critical=True, now=now)
