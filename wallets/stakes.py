"""What play hands to the ledger."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from core.errors import Refusal


class AccountKey(NamedTuple):
    """One player's money in one currency."""

    player_id: UUID
    currency: str


class Stake(NamedTuple):
    account_key: AccountKey
    round_id: UUID
    bet_id: UUID
    number: int
    amount: int

    @property
    def links(self) -> dict[str, object]:
        return {"round_id": self.round_id, "bet_id": self.bet_id, "stake_number": self.number}


class Heard(NamedTuple):
    """A wallet's balance, with the time at which it was asked: of two answers, the later question's counts."""

    balance: int
    asked_at: datetime


@dataclass(frozen=True)
class Funding:
    """What a request has to pay its stakes with. At first that is nothing, which is all a transfer wallet needs."""

    now: datetime
    debit_ids: tuple[UUID, ...] = ()
    heard: Heard | None = None
    refusal: Refusal | None = None

    def blame_wallet(self, *, field: str) -> None:
        """The stake's moment has passed. If the wallet was called, the request was in time, so refuse it as such."""
        if self.refusal:
            raise self.refusal
        if self.heard:
            detail = "The request was in time, but the wallet confirmed the stake too late, so it goes back."
            raise Refusal("wallet_too_slow", detail, field=field)


class Unfunded(Exception):
    """Undoes a transaction that would have been played, had these stakes been taken from the wallet first."""

    def __init__(self, stakes: list[Stake], field: str) -> None:
        self.stakes, self.field = stakes, field
