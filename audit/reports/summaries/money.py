"""What transfers add to the days of their currencies."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import Sum

from audit.reports.models import LeftOutPlayer, MoneyDay
from audit.reports.summaries.rows import SummaryRows
from core.events.models import Event
from wallets.event_kinds import PLAYER_CHANGED, PLAYER_CREATED
from wallets.models import Entry, Transfer

PLAYER_EVENTS = (PLAYER_CREATED, PLAYER_CHANGED)


class Movement(NamedTuple):
    """A transfer, with what its entries put into the two accounts that reports follow."""

    event_id: int
    player_id: UUID
    bet_id: UUID | None
    kind: str
    currency: str
    time: datetime
    to_player: int
    to_held: int


def movements_of(event_ids: Sequence[int]) -> list[Movement]:
    fields = ("event_id", "player_id", "bet_id", "kind", "currency", "created_at")
    transfers = Transfer.objects.filter(event_id__in=event_ids)
    legs: dict[tuple[object, ...], Counter[str]] = defaultdict(Counter)
    for *transfer, account, amount in transfers.values_list(*fields, "entries__account", "entries__amount"):
        legs[tuple(transfer)][account] += amount or 0
    accounts = (Entry.Account.PLAYER, Entry.Account.HELD)
    return [Movement._make((*transfer, *(sums[name] for name in accounts))) for transfer, sums in legs.items()]


def add_money(rows: SummaryRows[MoneyDay], movements: Iterable[Movement], player_events: Iterable[Event]) -> None:
    """Applies transfers and changes of the test mark in the order of each player's stream, which is by event id."""
    steps: dict[int, Movement | Event] = {movement.event_id: movement for movement in movements}
    players = {step.player_id for step in steps.values() if isinstance(step, Movement)}
    left_out = set(LeftOutPlayer.objects.filter(pk__in=players).values_list("pk", flat=True))
    steps |= {event.pk: event for event in player_events}
    for _, step in sorted(steps.items()):
        if isinstance(step, Event):
            _follow_test_mark(rows, step, left_out)
        elif step.player_id not in left_out:
            day = rows.get(step.time, currency=step.currency, kind=step.kind)
            day.to_players += step.to_player


def _follow_test_mark(rows: SummaryRows[MoneyDay], event: Event, left_out: set[UUID]) -> None:
    is_new, player_id = event.kind == PLAYER_CREATED, UUID(event.stream_id.rpartition("/")[2])
    is_test = PLAYER_CREATED.read(event).test if is_new else PLAYER_CHANGED.read(event).test
    if is_new and not is_test:
        return
    if is_test:
        left_out.add(player_id)
        _, changed = LeftOutPlayer.objects.get_or_create(player_id=player_id, operator_id=event.operator_id)
    else:
        left_out.discard(player_id)
        changed = LeftOutPlayer.objects.filter(pk=player_id).delete()[0] > 0
    if changed and not is_new:
        for currency, balance in _balances_before(event, player_id).items():
            day = rows.get(event.time, currency=currency, kind=MoneyDay.RECLASSIFIED)
            day.to_players += -balance if is_test else balance


def _balances_before(event: Event, player_id: UUID) -> dict[str, int]:
    earlier = Entry.objects.filter(
        transfer__player=player_id, transfer__event_id__lt=event.pk, account=Entry.Account.PLAYER
    )
    return dict(earlier.values_list("currency").annotate(Sum("amount")))
