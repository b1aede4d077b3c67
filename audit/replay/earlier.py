"""The few events before a round that say where its table's shoe stood, which `shoes.trace` reads."""

from collections.abc import Callable, Sequence
from typing import Any

from django.db.models import Q, QuerySet, Subquery

from audit.database import as_text
from audit.replay.records import EVENT_COLUMNS
from audit.verifier import chain
from core.events.models import Event
from core.statements import Prepared, Row
from games.event_kinds import ROUND_DEALT, ROUND_SETTLED, SHOE_COMMITTED, SHOE_STARTED

Query = Callable[[str, int], QuerySet[Event]]  # given a table's stream, and the number of the round's first event


def earlier_events(table: Sequence[chain.Event]) -> QuerySet[Event]:
    """`table` holds the round's own events of its table's stream. A round that was never dealt needs none."""
    query = _query_for(table)
    return query(table[0].stream, table[0].number) if query else Event.objects.none()


def earlier_rows(table: Sequence[chain.Event]) -> list[Row]:
    """Returns `earlier_events` as EVENT_COLUMNS. It is prepared, since monitoring asks once for each table in play."""
    query = _query_for(table)
    return _PREPARED[query](table[0].stream, table[0].number) if query else []


def _query_for(table: Sequence[chain.Event]) -> Query | None:
    for event in table:
        if event.kind in (SHOE_STARTED, ROUND_DEALT):
            return _of_new_shoe if event.kind == SHOE_STARTED else _of_live_shoe
    return None


def _of_new_shoe(stream: str, opened: int) -> QuerySet[Event]:
    """Starting a shoe commits the next, so the last commitment is the pending one."""
    return Event.objects.filter(stream_id=stream, number=_last(SHOE_COMMITTED, stream, opened))


def _of_live_shoe(stream: str, opened: int) -> QuerySet[Event]:
    started = _last(SHOE_STARTED, stream, opened)
    committed = _last(SHOE_COMMITTED, stream, started)
    first_round = Q(subject=_last(SHOE_STARTED, stream, opened, "subject"))
    later_rounds = Q(number__gt=started, kind__in=[ROUND_DEALT, ROUND_SETTLED])
    since = Event.objects.filter(stream_id=stream, number__gte=committed, number__lt=opened)
    return since.filter(Q(number=committed) | first_round | later_rounds).order_by("number")


def _last(kind: str, stream: str, before: Any, column: str = "number") -> Subquery:
    events = Event.objects.filter(stream_id=stream, kind=kind, number__lt=before)
    return Subquery(events.order_by("-number").values(column)[:1])


def _prepare(query: Query) -> Prepared[Row]:
    return Prepared(lambda stream, opened: as_text(query(stream, opened), *EVENT_COLUMNS))


_PREPARED: dict[Query, Prepared[Row]] = {query: _prepare(query) for query in (_of_new_shoe, _of_live_shoe)}
