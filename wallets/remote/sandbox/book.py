"""The sandbox's accounts: all that a wallet must do, and a fault for each way of getting it wrong."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from core.currencies import DECIMALS
from wallets.remote.cases import Case, Condition
from wallets.remote.protocols.calls import Call, Outcome, Verb

OPENING_BALANCE = 1000  # major units, for each new player

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS accounts (player, currency, balance, PRIMARY KEY (player, currency));
CREATE TABLE IF NOT EXISTS conditions (player PRIMARY KEY, condition);
CREATE TABLE IF NOT EXISTS tokens (token PRIMARY KEY, currency);
CREATE TABLE IF NOT EXISTS movements (verb, id UNIQUE, player, currency, amount, debit, cycle, closes, change);
CREATE INDEX IF NOT EXISTS movements_by_debit ON movements (debit);
"""
_TWICE = {Verb.DEBIT: Case.DEBIT_TWICE, Verb.CREDIT: Case.CREDIT_TWICE, Verb.ROLLBACK: Case.ROLLBACK_TWICE}


class Movement(NamedTuple):
    verb: str
    id: str
    player: str
    currency: str
    amount: int
    debit: str | None
    cycle: str | None
    closes: bool

    @classmethod
    def of(cls, call: Call) -> "Movement":
        debit, cycle = (str(id) if id else None for id in (call.debit, call.cycle))
        return cls(call.verb.value, str(call.id), call.player_id, call.currency, call.amount, debit, cycle, call.closes)


class Book:
    def __init__(self, path: Path, *, faults: Collection[Case] = ()) -> None:
        self.faults = set(faults)
        self._db = sqlite3.connect(path, isolation_level=None, timeout=30, check_same_thread=False)
        self._db.executescript(_SCHEMA)

    def balance(self, player: str, currency: str) -> int:
        found = self._one("SELECT balance FROM accounts WHERE player = ? AND currency = ?", player, currency)
        return int(found[0] if found else OPENING_BALANCE * 10 ** DECIMALS[currency])

    def set_balance(self, player: str, currency: str, balance: int) -> None:
        self._one("REPLACE INTO accounts VALUES (?, ?, ?)", player, currency, balance)

    def set_condition(self, player: str, condition: Condition) -> None:
        self._one("REPLACE INTO conditions VALUES (?, ?)", player, condition.value)

    def currency_of(self, call: Call) -> str | None:
        """An aggregator knows a token's currency from the launch. The sandbox learns it from the token's first bet."""
        if call.currency and call.token:
            self._one("INSERT OR IGNORE INTO tokens VALUES (?, ?)", call.token, call.currency)
        found = self._one("SELECT currency FROM tokens WHERE token = ?", call.token)
        return call.currency or (str(found[0]) if found else None)

    def statement(self) -> list[tuple[Movement, int]]:
        """Return the movements in the order taken, each with what the balance gained."""
        return [(Movement(*row[:-1]), row[-1]) for row in self._db.execute("SELECT * FROM movements ORDER BY rowid")]

    def take(self, movement: Movement) -> Outcome:
        with self._transaction():
            first = self._one("SELECT * FROM movements WHERE id = ?", movement.id)
            if first and first[:-1] != movement:
                return Outcome.OK if Case.ID_REUSED in self.faults else Outcome.ID_REUSED
            if first:
                if _TWICE[Verb(movement.verb)] in self.faults:
                    self._add(movement, first[-1])
                return Outcome.OK
            rules = {Verb.DEBIT: self._debit, Verb.CREDIT: self._credit, Verb.ROLLBACK: self._rollback}
            verdict = rules[Verb(movement.verb)](movement)
            if isinstance(verdict, Outcome):
                return verdict
            self._one("INSERT INTO movements VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *movement, verdict)
            self._add(movement, verdict)
            return Outcome.OK

    # Each of these three gives a refusal, or else what the balance gains.

    def _debit(self, debit: Movement) -> Outcome | int:
        if self._has(Verb.ROLLBACK, debit.id) and Case.DEBIT_AFTER_ROLLBACK not in self.faults:
            return Outcome.REFUSED
        if (condition := self._condition(debit.player)) != Condition.ACTIVE:
            return Outcome.PLAYER_BLOCKED if condition == Condition.BLOCKED else Outcome.INVALID_TOKEN
        if debit.amount > self.balance(debit.player, debit.currency) and Case.TOO_LITTLE_MONEY not in self.faults:
            return Outcome.INSUFFICIENT_FUNDS
        return -debit.amount

    def _credit(self, credit: Movement) -> Outcome | int:
        if credit.debit and self._taken(credit) is None:
            return Outcome.UNKNOWN_DEBIT
        if self._has(Verb.ROLLBACK, credit.debit) and Case.CREDIT_AFTER_ROLLBACK not in self.faults:
            return Outcome.UNKNOWN_DEBIT
        condition = self._condition(credit.player)
        for case, applies, refusal in (
            (Case.CREDIT_WHEN_EXPIRED, condition == Condition.EXPIRED, Outcome.INVALID_TOKEN),
            (Case.CREDIT_WHEN_BLOCKED, condition == Condition.BLOCKED, Outcome.PLAYER_BLOCKED),
            (Case.CREDIT_OF_ZERO, credit.amount == 0, Outcome.REFUSED),
        ):
            if applies and case in self.faults:
                return refusal
        return credit.amount

    def _rollback(self, rollback: Movement) -> Outcome | int:
        """A rollback is kept even where its debit is unknown, so that the debit is refused if it comes after all."""
        if (taken := self._taken(rollback)) is None:
            return Outcome.REFUSED if Case.ROLLBACK_OF_UNKNOWN in self.faults else 0
        if self._has(Verb.CREDIT, rollback.debit):
            return Outcome.REFUSED
        return 0 if self._has(Verb.ROLLBACK, rollback.debit) else taken

    def _taken(self, movement: Movement) -> int | None:
        """Return the amount of the debit that this movement names."""
        query = "SELECT amount FROM movements WHERE verb = 'debit' AND id = ? AND player = ? AND currency = ?"
        found = self._one(query, movement.debit, movement.player, movement.currency)
        return int(found[0]) if found else None

    def _has(self, verb: Verb, debit: str | None) -> bool:
        return bool(self._one("SELECT 1 FROM movements WHERE verb = ? AND debit = ?", verb.value, debit))

    def _condition(self, player: str) -> Condition:
        found = self._one("SELECT condition FROM conditions WHERE player = ?", player)
        return Condition(found[0]) if found else Condition.ACTIVE

    def _add(self, movement: Movement, change: int) -> None:
        self.set_balance(movement.player, movement.currency, self.balance(movement.player, movement.currency) + change)

    def _one(self, sql: str, *values: object) -> Any:
        rows = self._db.execute(sql, values).fetchall()
        return rows[0] if rows else None

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield
