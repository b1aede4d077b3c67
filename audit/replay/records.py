"""Everything that is stored about some rounds, in a few queries however many they are."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Q, QuerySet

from audit.database import Row, rows, rows_by_id
from audit.verifier import chain
from audit.verifier.differences import MALFORMED, Check, Difference, malformed
from audit.verifier.narrator import SESSION_KINDS
from audit.verifier.shoes import ENDINGS
from events.models import Event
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


@dataclass(slots=True)
class Record:
    round: RoundRow
    shoes: list[ShoeRow] = field(default_factory=list)
    events: list[Row] = field(default_factory=list)
    earlier: list[Row] = field(default_factory=list)  # read ahead for a table's first round, where it is one event
    bets: list[Row] = field(default_factory=list)
    decisions: list[Row] = field(default_factory=list)
    clicks: list[Row] = field(default_factory=list)
    transfers: list[Row] = field(default_factory=list)
    entries: dict[str, list[Row]] = field(default_factory=dict)  # by transfer; it may hold other rounds' too

    @property
    def stream(self) -> str:
        return f"table/{self.round.dealt_table_id}"


def load(rounds: QuerySet[Round]) -> list[Record]:
    """Call it inside `one_moment`."""
    records = {row[0]: Record(RoundRow(*row)) for row in rows(rounds, *RoundRow._fields)}
    if not records:
        return []
    ids = rounds.values("pk")
    for name, query, key, columns in (
        ("events", Event.objects.all(), "subject", EVENT_COLUMNS),
        ("bets", Bet.objects.order_by("number"), "round_id", BET_COLUMNS),
        ("decisions", Decision.objects.order_by("pk"), "bet__round_id", DECISION_COLUMNS),
        ("clicks", RefusedDecision.objects.all(), "bet__round_id", CLICK_COLUMNS),
        ("transfers", Transfer.objects.all(), "round_id", TRANSFER_COLUMNS),
    ):
        for round_id, group in rows_by_id(query.filter(**{f"{key}__in": ids}), key, *columns).items():
            setattr(records[round_id], name, group)
    firsts = {record.stream: record for record in records.values() if record.round.number == 1}
    for row in rows(Event.objects.filter(stream_id__in=list(firsts), number=1), *EVENT_COLUMNS):
        firsts[row[1]].earlier = [row]
    entries = entries_by_transfer(Entry.objects.filter(transfer__round_id__in=ids))
    used = Shoe.objects.filter(pk__in=rounds.values("shoe_id"))
    seconds = [record.round.second_shoe_id for record in records.values() if record.round.second_shoe_id]
    shoes = {
        row[0]: ShoeRow(*row)
        for query in (used, *([Shoe.objects.filter(pk__in=seconds)] if seconds else []))
        for row in rows(query, *ShoeRow._fields)
    }
    for record in records.values():
        record.events.sort()
        record.entries = entries
        record.shoes = [shoes[key] for key in (record.round.shoe_id, record.round.second_shoe_id) if key in shoes]
    return list(records.values())


def entries_by_transfer(entries: QuerySet[Entry]) -> dict[str, list[Row]]:
    return rows_by_id(entries, "transfer_id", "account", "amount", "currency", "player_id")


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
    before = Event.objects.filter(stream_id=f"table/{round.dealt_table_id}", number__lt=opened)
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


def session_events(round: Round | RoundRow, player_id: UUID | None) -> QuerySet[Event]:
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
