"""Everything that is stored about some rounds, in a few queries however many they are."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import F, Q, QuerySet
from django.db.models.lookups import Exact

from audit.database import Row, as_text, grouped, usual_id
from audit.verifier import chain
from audit.verifier.differences import MALFORMED, Check, Difference, malformed
from audit.verifier.narrator import SESSION_KINDS
from audit.verifier.shoes import ENDINGS
from events.models import Event
from events.statements import Prepared, send
from games.models import Bet, Decision, RefusedDecision, Round, Session, Shoe
from wallets.models import Entry, Transfer


class RoundRow(NamedTuple):
    id: str
    operator_id: str
    table_id: str
    dealt_table_id: str
    number: int
    rule_version_id: str
    engine_version: int
    shoe_id: str | None
    position: int
    second_shoe_id: str | None
    bets_placed: int
    status: str
    snapshot: str
    opened_at: str
    ended_at: str | None


class ShoeRow(NamedTuple):
    id: str
    encrypted_seed: str
    commitment: str
    client_seed: str
    left_out: str
    decks: int
    rule_version_id: str
    dealt: int
    end: str
    retired_at: str | None


BET_COLUMNS = (
    *("id", "player_id", "operator_id", "table_id", "number", "seat", "amount", "currency", "client_seed", "status"),
    *("staked", "returned", "insurance_staked", "insurance_returned", "round_opened_at", "placed_at", "ended_at"),
    *("limit_version__number", "limit_version__min_bet", "limit_version__max_bet"),
)
DECISION_COLUMNS = ("bet_id", "turn", "action", "made_by", "deadline", "made_at")
CLICK_COLUMNS = ("id", "bet_id", "turn", "action", "code", "deadline", "arrived_at")
TRANSFER_COLUMNS = (
    *("id", "event_id", "player_id", "kind", "currency", "amount", "balance_after", "reference", "round_id"),
    *("bet_id", "stake_number", "created_at"),
)
EVENT_COLUMNS = ("id", "stream_id", "number", "hash", "canonical")
ENTRY_COLUMNS = (
    *("transfer__event_id", "account", "amount"),
    Exact(F("player_id"), F("transfer__player_id")) & Exact(F("currency"), F("transfer__currency")),
)


class Record(NamedTuple):
    round: RoundRow
    shoes: list[ShoeRow]
    entries: Mapping[int, list[Row]]  # by their transfer's event; it may hold other rounds' too
    events: list[Row]
    earlier: list[Row]  # read ahead for a table's first round, where it is one event
    bets: list[Row]
    decisions: list[Row]
    clicks: list[Row]
    transfers: list[Row]

    @property
    def stream(self) -> str:
        return f"table/{usual_id(self.round.dealt_table_id)}"

    @property
    def id(self) -> str:
        return usual_id(self.round.id)


def load(rounds: QuerySet[Round]) -> list[Record]:
    """Call it inside `one_moment`."""
    ids = [row[0] for row in as_text(rounds, "pk")]
    if not ids:
        return []
    statements = [query.statement(set(ids)) for query in (_entries, _shoes, _ROUNDS, *_LISTS)]
    send(*statements)
    entries, shoe_rows, round_rows, *lists = (grouped(statement.result) for statement in statements)
    records = []
    for each in ids:
        round = RoundRow._make(round_rows[each][0])
        used = [shoe for shoe in (round.shoe_id, round.second_shoe_id) if shoe in shoe_rows]
        shoes = [ShoeRow(shoe, *shoe_rows[shoe][0]) for shoe in used if shoe]
        records.append(Record(round, shoes, entries, *[found[each] for found in lists]))
        records[-1].events.sort()
    return records


def _of_rounds(query: QuerySet[Any], link: str, columns: Sequence[str]) -> Prepared[Row]:
    """Each row starts with the id of its round."""
    return Prepared(lambda ids: as_text(query.filter(**{f"{link}__in": ids}), link, *columns))


_CHAIN = "dealt_table__chain__events"
_ROUNDS = _of_rounds(Round.objects.all(), "pk", RoundRow._fields)
_LISTS = (  # in the order of a Record
    _of_rounds(Event.objects.all(), "subject", EVENT_COLUMNS),
    _of_rounds(
        Round.objects.filter(number=1, **{f"{_CHAIN}__number": 1}),
        "pk",
        [f"{_CHAIN}__{name}" for name in EVENT_COLUMNS],
    ),
    _of_rounds(Bet.objects.order_by("number"), "round_id", BET_COLUMNS),
    _of_rounds(Decision.objects.order_by("pk"), "bet__round_id", DECISION_COLUMNS),
    _of_rounds(RefusedDecision.objects.all(), "bet__round_id", CLICK_COLUMNS),
    _of_rounds(Transfer.objects.all(), "round_id", TRANSFER_COLUMNS),
)


@Prepared
def _entries(ids: set[str]) -> QuerySet[Any, Row]:
    return as_text(Entry.objects.filter(transfer__round_id__in=ids), *ENTRY_COLUMNS)


@Prepared
def _shoes(ids: set[str]) -> QuerySet[Any, Row]:
    rounds = Round.objects.filter(pk__in=ids)
    used = rounds.values("shoe_id").union(rounds.values("second_shoe_id"))
    return as_text(Shoe.objects.filter(pk__in=used), *ShoeRow._fields)


def parse(row: Row) -> chain.Event:
    """An event from its EVENT_COLUMNS, which must agree with its bytes."""
    _, stream, number, stored_hash, canonical = row
    try:
        event = chain.Event.parse(canonical)
    except MALFORMED as error:
        raise malformed(Check.CHAIN, f"{stream} #{number}", error) from error
    if event.hash != stored_hash or event.number != number or event.stream != stream:
        raise Difference(Check.CHAIN, f"{stream} #{number}", "the event is not the one that was hashed")
    return event


def parse_all(events: Iterable[Row]) -> list[chain.Event]:
    return [parse(row) for row in events]


def earlier_events(round: Round | RoundRow, opened: int) -> QuerySet[Event]:
    """What `shoes.trace` needs for the round whose first event has the number `opened`."""
    before = Event.objects.filter(stream_id=f"table/{UUID(str(round.dealt_table_id))}", number__lt=opened)
    if not round.shoe_id:
        return before.none()

    def last(kind: str, **more: Any) -> Event | None:
        return before.filter(kind=kind, **more).order_by("-number").first()

    # Starting a shoe commits the next, so the last commitment is pending, and the last start is the live shoe's.
    starts_here = Event.objects.filter(subject=round.id, kind__in=["shoe.started", "round.dealt"])
    is_new = starts_here.order_by("number").values_list("kind", flat=True).first() == "shoe.started"
    started = None if is_new else last("shoe.started")
    committed = last("shoe.committed", number__lt=started.number if started else opened)
    if not committed:
        return before.none()
    wanted = Q(number=committed.number)
    if started:
        later = before.filter(number__gt=started.number, kind__in=["round.dealt", ENDINGS[0]])
        wanted |= Q(subject=started.subject) | Q(pk__in=later.values("pk"))
    return before.filter(wanted, number__gte=committed.number).order_by("number")


def session_events(round: Round, player_id: UUID | None) -> QuerySet[Event]:
    """What befell the players' sessions at this table while the round was open."""
    players: Any = [player_id] if player_id else Bet.objects.filter(round_id=round.id).values("player_id")
    sessions = Session.objects.filter(
        Q(closed_at=None) | Q(closed_at__gte=round.opened_at),
        player_id__in=players,
        dealt_table__pk=round.dealt_table_id,
        opened_at__lte=round.ended_at,
    )
    return Event.objects.filter(
        subject__in=sessions.values("pk"),
        kind__in=SESSION_KINDS,
        time__range=(round.opened_at, round.ended_at),
    ).order_by("pk")
