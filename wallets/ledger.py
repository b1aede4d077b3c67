"""The one writer of money."""

from collections.abc import Collection, Mapping
from typing import NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from events.formats import Json
from events.journal import SERVER, Journal
from operators.refusals import Refusal
from wallets.models import Adjustment, Balance, Entry, Transfer
from wallets.money import MOST_AMOUNT, format_money

Account = Entry.Account
Kind = Transfer.Kind


class Purse(NamedTuple):
    """One player's money in one currency."""

    player_id: UUID
    currency: str


class Stake(NamedTuple):
    purse: Purse
    round_id: UUID
    bet_id: UUID
    number: int
    amount: int

    @property
    def links(self) -> dict[str, object]:
        return {"round_id": self.round_id, "bet_id": self.bet_id, "stake_number": self.number}


def open_purse(purse: Purse) -> None:
    Balance.objects.bulk_create([Balance(player_id=purse.player_id, currency=purse.currency)], ignore_conflicts=True)


class Ledger:
    """The money of one transaction: lock the players, move it, then write the journal and the ledger, in that order."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._locked: dict[Purse, Balance] = {}
        self._transfers: list[Transfer] = []
        self._entries: list[Entry] = []

    def lock(self, purses: Collection[Purse]) -> None:
        """Lock these players by id, and read their balances. One call must name them all, or the order is lost."""
        if self._locked.keys() >= set(purses):
            return
        if self._locked:
            raise RuntimeError("Players must be locked in one step.")
        # Both rows are locked, the player first, so that both are read afresh after any wait.
        rows = _balances(purses).select_related("player").select_for_update(of=("player", "self"), no_key=True)
        self._locked = {Purse(row.player_id, row.currency): row for row in rows.order_by("player_id", "currency")}

    def balances(self, purses: Collection[Purse]) -> dict[Purse, int]:
        """As this transaction has left them. Those that it has not locked are only read."""
        known = {purse: row.amount for purse, row in self._locked.items()}
        if unknown := set(purses) - known.keys():
            return {Purse(row.player_id, row.currency): row.amount for row in _balances(unknown)} | known
        return known

    def balance(self, purse: Purse) -> int:
        return self._locked[purse].amount

    def require_funds(self, purse: Purse, amount: int, *, field: str) -> None:
        if amount > self.balance(purse):
            needed, held = format_money(amount, purse.currency), format_money(self.balance(purse), purse.currency)
            raise Refusal("insufficient_funds", f"This needs {needed}, and the balance is {held}.", field=field)

    def deposit(self, purse: Purse, amount: int, *, reference: str, actor: str) -> Transfer:
        self._require_room(purse, amount)
        legs = {Account.CLEARING: -amount, Account.PLAYER: amount}
        return self._move(Kind.DEPOSIT, purse, legs, actor, reference=reference)

    def withdraw(self, purse: Purse, amount: int, *, reference: str, actor: str) -> Transfer:
        self.require_funds(purse, amount, field="amount")
        legs = {Account.PLAYER: -amount, Account.CLEARING: amount}
        return self._move(Kind.WITHDRAWAL, purse, legs, actor, reference=reference)

    def hold(self, stake: Stake, *, actor: str) -> Transfer:
        legs = {Account.PLAYER: -stake.amount, Account.HELD: stake.amount}
        return self._move(Kind.STAKE, stake.purse, legs, actor, **stake.links)

    def pay(self, stake: Stake, returned: int) -> Transfer:
        """Every held stake ends in one payout, of zero if it lost, or in one refund."""
        legs = {Account.HELD: -stake.amount, Account.HOUSE: stake.amount - returned, Account.PLAYER: returned}
        return self._move(Kind.PAYOUT, stake.purse, legs, SERVER, **stake.links)

    def refund(self, stake: Stake, *, actor: str) -> Transfer:
        legs = {Account.HELD: -stake.amount, Account.PLAYER: stake.amount}
        return self._move(Kind.REFUND, stake.purse, legs, actor, **stake.links)

    def adjust(self, purse: Purse, adjustment: Adjustment) -> Transfer:
        self.require_funds(purse, -adjustment.amount, field="amount")
        self._require_room(purse, adjustment.amount)
        legs = {Account.ADJUSTMENTS: -adjustment.amount, Account.PLAYER: adjustment.amount}
        links = {"id": adjustment.id, "round_id": adjustment.round_id, "bet_id": adjustment.bet_id}
        return self._move(Kind.ADJUSTMENT, purse, legs, adjustment.actor, **links)

    def write(self) -> None:
        # The database checks a transfer's entries when its row arrives, so they go first.
        Entry.objects.bulk_create(self._entries)
        Transfer.objects.bulk_create(self._transfers)
        self._entries, self._transfers = [], []

    def _require_room(self, purse: Purse, amount: int) -> None:
        if self.balance(purse) + amount > MOST_AMOUNT:
            detail = f"This would take the balance past {MOST_AMOUNT} minor units."
            raise Refusal("balance_too_large", detail, field="amount")

    def _move(self, kind: Kind, purse: Purse, legs: Mapping[Account, int], actor: str, **links: object) -> Transfer:
        balance = self._locked[purse]
        balance.amount += legs[Account.PLAYER]
        shared = {
            "operator_id": balance.player.operator_id,
            "player_id": purse.player_id,
            "currency": purse.currency,
            "created_at": self._journal.now,
        }
        transfer = Transfer(kind=kind, amount=legs[Account.PLAYER], balance_after=balance.amount, **shared, **links)
        entries = {account.value: amount for account, amount in legs.items() if amount}
        transfer.event = self._journal.add(
            balance.player.stream,
            f"money.{kind}",
            event_body(transfer, entries),
            actor=actor,
            subject=transfer.round_id,
        )
        self._transfers.append(transfer)
        self._entries += [
            Entry(transfer_id=transfer.id, account=account, amount=amount, **shared)
            for account, amount in entries.items()
        ]
        return transfer


def event_body(transfer: Transfer, entries: Mapping[str, int]) -> Json:
    """What a transfer's event says. An audit builds it again from the rows, and compares."""
    body: Json = {
        "transfer": str(transfer.id),
        "currency": transfer.currency,
        "amount": transfer.amount,
        "balance_before": transfer.balance_after - transfer.amount,
        "balance_after": transfer.balance_after,
        "entries": dict(entries),
    }
    if transfer.bet_id:
        body |= {"bet": str(transfer.bet_id), "stake": transfer.stake_number}
    if transfer.reference:
        body["reference"] = transfer.reference
    return body


def _balances(purses: Collection[Purse]) -> QuerySet[Balance]:
    return Balance.objects.filter(
        player_id__in={purse.player_id for purse in purses}, currency__in={purse.currency for purse in purses}
    )
