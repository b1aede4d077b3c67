"""Follows the leaves, which have no gap, so that each event is counted once however late it commits."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet

from audit.reports.kinds.significant import is_significant
from audit.reports.models import LeftOutPlayer, MoneyDay, PlayDay, Position, SignificantEvent
from audit.reports.summaries import money, play
from audit.reports.summaries.sheet import Sheet
from audit.reports.summaries.wins import note_large_wins
from core.errors import Refusal
from core.events.models import Event, Leaf, Unsequenced
from core.events.sequencer import BATCH, sequence
from operators.models import Operator
from operators.workers import for_each_operator

# What a reader does itself before it answers, in batches. More is waiting only if the worker has been down.
READER_BATCHES = 20
MAX_AGE = timedelta(minutes=1)


class _Step(NamedTuple):
    leaf: int
    event_id: int
    stream: str
    time: datetime
    kind: str
    subject: UUID | None


def summarise_all() -> None:
    """The worker's part."""
    for_each_operator(lambda operator: summarise(operator=operator), doing="summarise the events")


def summarise_everything() -> None:
    """However much is waiting. For commands, whose user can wait."""
    while sequence() + sum(summarise(operator=operator) for operator in Operator.objects.all()):
        pass


def summarise(*, operator: Operator, max_batches: int = 100) -> int:
    """Returns how many events were read."""
    read = 0
    for _ in range(max_batches):
        if not _waiting(operator).exists():
            break
        read += _summarise_batch(operator)
    return read


def catch_up(*, operator: Operator, now: datetime) -> datetime | None:
    """A reader's part. If the summaries are still over a minute behind, returns the time that they have reached."""
    for batches in (READER_BATCHES, 1):  # once more, for the events of the large wins just found
        sequence(max_batches=batches)
        summarise(operator=operator, max_batches=batches)
    unsequenced = Unsequenced.objects.filter(event__operator_id=operator.id).order_by("pk")
    for waiting in (_waiting(operator), unsequenced):
        oldest: datetime | None = waiting.values_list("event__time", flat=True).first()
        if oldest and oldest < now - MAX_AGE:
            return oldest
    return None


def require_current(*, operator: Operator, now: datetime) -> None:
    if catch_up(operator=operator, now=now):
        detail = "The reports are over a minute behind, and catching up. Ask again; check that the worker is running."
        raise Refusal("reports_behind", detail, status=503)


def _waiting(operator: Operator) -> QuerySet[Leaf]:
    position = Position.objects.filter(operator=operator, time_zone=F("operator__time_zone")).first()
    return _leaves(operator, position.next_leaf if position else 0)


def _leaves(operator: Operator, first: int) -> QuerySet[Leaf]:
    return Leaf.objects.filter(operator_id=operator.id, index__gte=first).order_by("index")


@transaction.atomic
def _summarise_batch(operator: Operator) -> int:
    position, _ = Position.objects.select_for_update().get_or_create(operator=operator)
    operator = Operator.objects.get(pk=operator.pk)
    if position.time_zone != operator.time_zone:
        # The days have moved, so they are summed again from the first event.
        for model in (PlayDay, MoneyDay, LeftOutPlayer):
            model.objects.filter(operator=operator).delete()
        position.next_leaf, position.time_zone = 0, operator.time_zone
    leaves = _leaves(operator, position.next_leaf).values_list(
        "index", "event_id", "event__stream_id", "event__time", "event__kind", "event__subject"
    )
    if steps := [_Step(*leaf) for leaf in leaves[:BATCH]]:
        _add(operator, steps)
        position.next_leaf = steps[-1].leaf + 1
    position.save()
    return len(steps)


def _add(operator: Operator, steps: list[_Step]) -> None:
    subjects: dict[str, list[UUID]] = defaultdict(list)
    for step in steps:
        if step.subject:
            subjects[step.kind].append(step.subject)
    movements = money.movements_of([step.event_id for step in steps if step.kind.startswith("money.")])
    player_events = Event.objects.filter(pk__in=[step.event_id for step in steps if step.kind in money.PLAYER_EVENTS])

    play_days, money_days = Sheet(PlayDay, operator), Sheet(MoneyDay, operator)
    settled = play.counted_bets(subjects["round.settled"])
    play.add_settled(play_days, settled)
    play.add_voided(play_days, play.counted_bets(subjects["round.voided"]))
    play.add_held(play_days, movements)
    play.add_corrections(play_days, subjects["adjustment.made"])
    money.add_money(money_days, movements, player_events)
    play_days.save()
    money_days.save()
    significant = [step for step in steps if is_significant(step.stream, step.kind)]
    SignificantEvent.objects.bulk_create(
        (SignificantEvent(event_id=step.event_id, operator=operator, time=step.time) for step in significant),
        ignore_conflicts=True,
    )
    note_large_wins(operator, settled)
