"""A locked table instance, and what one transaction changes at it."""

from collections.abc import Collection
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Model, QuerySet, Subquery

from core.events.journal import SERVER, Journal
from core.formats import Json
from core.statements import Prepared, inserts, send
from games.engine.rules import Rules
from games.models import Bet, Decision, LimitVersion, Round, Session, Shoe, TableInstance
from games.odds.holds import is_held
from games.play.records import bets_in, standing
from games.tables.terms import RuleBook, limits_json, rule_book, terms_of
from wallets.ledger import AccountKey, Ledger
from wallets.models import Player
from wallets.protection.meters import Meters

# The columns that play may change once a row exists.
_CHANGING: dict[type[Model], tuple[str, ...]] = {
    Shoe: ("left_out", "dealt", "idle_at", "end", "retired_at", "unweighed"),
    Round: ("shoe", "position", "second_shoe", "bets_placed", "status", "snapshot", "deadline", "ended_at"),
    Bet: ("status", "staked", "returned", "insurance_staked", "insurance_returned", "ended_at"),
    TableInstance: ("round", "shoe", "next_commitment", "next_encrypted_seed"),
}


class Play:
    def __init__(self, dealt: TableInstance, now: datetime) -> None:
        self.instance = dealt
        self.table = dealt.table
        self.terms = terms_of(dealt.table)
        self.now = self.arrived_at = now
        self.journal = Journal(now, own=dealt.chain)
        self.ledger = Ledger(self.journal)
        self.meters = Meters(dealt.table.operator, self.journal)
        self.version = dealt.chain.length  # everything that a viewer can see changes with an event at the table
        self._bets: dict[UUID, Bet] = {}
        self._bets_read_for: set[UUID] | None = set()  # None once they are all read
        self._changed: dict[type[Model], dict[object, Model]] = {model: {} for model in _CHANGING}
        self._decisions: list[Decision] = []

    @classmethod
    def lock(cls, instance_id: UUID, now: datetime, session: Session | None) -> "Play":
        # Two statements: rows that are joined to a locked one are not read afresh after a wait for the lock.
        send(_lock.statement(instance_id), read := _read.statement(instance_id, session and session.id))
        (dealt,) = read.result
        if session:
            session.end = dealt.session_end
        if (round := dealt.round) and round.shoe_id:
            # The latest shoe is one of the round's, and must be one object, since both may change it.
            setattr(round, "second_shoe" if round.second_shoe_id else "shoe", dealt.shoe)
        return cls(dealt, now)

    @property
    def open_round(self) -> Round | None:
        return self.instance.round if self.instance.round and self.instance.round.is_open else None

    @property
    def live_shoe(self) -> Shoe | None:
        return self.instance.shoe if self.instance.shoe and not self.instance.shoe.retired_at else None

    @property
    def book(self) -> RuleBook:
        """The rules of the open round, or else of the next."""
        return rule_book(self.open_round.rule_version_id) if self.open_round else self.terms.book

    @property
    def rules(self) -> Rules:
        return self.book.rules

    @property
    def is_crowded(self) -> bool:
        """Whether the latest round's seats are shared, which puts no bound on its bets."""
        return bool(self.instance.round and rule_book(self.instance.round.rule_version_id).rules.shared_seats)

    def limits_for(self, player: Player, currency: str) -> tuple[LimitVersion, Json]:
        """The table's limits for this player, and what binds their next bet: under a hold, everybody's minimum."""
        held = self.rules.can_be_counted and is_held(player)
        limits = self.terms.limits_in(currency, player_id=None if held else player.id, now=self.now)
        return limits, limits_json(limits) | ({"max_bet": limits.min_bet, "chips": [limits.min_bet]} if held else {})

    def begin(self, round: Round) -> None:
        self.instance.round = round
        self._bets, self._bets_read_for = {}, None
        self.changed(round, self.instance)

    def all_bets(self) -> list[Bet]:
        """Of the latest round, in the order placed, with those taken back."""
        if self.instance.round and self._bets_read_for is not None:
            self._keep(bets_in(self.instance.round))
            self._bets_read_for = None
        return sorted(self._bets.values(), key=lambda bet: bet.number)

    def bets_seen_by(self, player_ids: Collection[UUID]) -> list[Bet]:
        """The standing bets of the latest round; in a crowd, only their own."""
        if not self.instance.round or not self.is_crowded:
            return standing(self.all_bets())
        if self._bets_read_for is not None and (unread := set(player_ids) - self._bets_read_for):
            self._keep(bets_in(self.instance.round, of_players=unread))
            self._bets_read_for |= unread
        return standing(bet for bet in self._bets.values() if bet.player_id in player_ids)

    def bets_of(self, player_id: UUID) -> list[Bet]:
        return [bet for bet in self.bets_seen_by({player_id}) if bet.player_id == player_id]

    def lock_players(self, *accounts: AccountKey, of_every_bet: bool) -> None:
        """A change that may close a step may also settle the round, so it needs the player of every bet."""
        self.ledger.lock({*accounts, *(bet.account_key for bet in standing(self.all_bets() if of_every_bet else ()))})

    def add_bet(self, bet: Bet) -> None:
        bet.made = []
        self._keep([bet])
        self.changed(bet)

    def add_decision(self, bet: Bet, decision: Decision) -> None:
        bet.made.append(decision)
        self._decisions.append(decision)

    def changed(self, *rows: Model) -> None:
        for row in rows:
            self._changed[type(row)][row.pk] = row

    def announce(
        self, kind: str, body: Json, *, actor: str = SERVER, round: Round | None = None, time: datetime | None = None
    ) -> None:
        """Add an event to the table's stream, which names bets and never players."""
        self.journal.add(self.instance.stream, kind, body, actor=actor, subject=round.id if round else None, time=time)
        self.version += 1

    def save(self) -> None:
        """The end of the transaction. One statement for each kind of row, however many rows there are."""
        for model, rows in self._changed.items():
            self.ledger.queue(*inserts(rows.values(), or_update=_CHANGING[model]))
        self.ledger.queue(*inserts(self._decisions))
        self.ledger.write(last=True)

    def _keep(self, bets: list[Bet]) -> None:
        for bet in bets:
            self._bets.setdefault(bet.id, bet)


@Prepared
def _lock(instance_id: UUID) -> QuerySet[TableInstance, tuple[UUID]]:
    return TableInstance.objects.filter(pk=instance_id).select_for_update(no_key=True).values_list("id")


@Prepared
def _read(instance_id: UUID, session_id: Any) -> QuerySet[Any]:
    tables = TableInstance.objects.filter(pk=instance_id)
    session_end = Subquery(Session.objects.filter(pk=session_id).values("end"))
    joined = tables.select_related("table__operator", "chain", "shoe", "round").annotate(session_end=session_end)
    return joined.defer(
        *("table__declared_rtp", "table__created_at"),
        *(f"table__operator__{name}" for name in ("slug", "name", "currencies", "origins", "created_at")),
    )
