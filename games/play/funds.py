"""Money as play sees it. The engine knows no balances: they only filter what it offers."""

import hashlib
from collections.abc import Iterable
from uuid import UUID

from core.formats import id_from
from games.engine.bets import cost_of, stakes_of
from games.models import Bet, TableInstance
from wallets.ledger import Stake


def stakes(bet: Bet) -> list[Stake]:
    """What the bet has put at risk so far, the newest last."""
    return [
        Stake(bet.account_key, bet.round_id, bet.id, number, amount)
        for number, amount in stakes_of(bet.amount, bet.answers).items()
    ]


def next_stake(bet: Bet, action: str) -> Stake | None:
    """What this answer would put at risk."""
    cost = cost_of(action, bet.amount)
    return Stake(bet.account_key, bet.round_id, bet.id, len(bet.made) + 1, cost) if cost else None


def next_round_id(dealt: TableInstance) -> UUID:
    """Known before the round opens, so that a wallet's debit can name the round that it pays for.

    It is a version 7 UUID like any other, whose time is the end of the round before, and which sorts after that one.
    """
    last = dealt.round
    ended = int(last.ended_at.timestamp() * 1000) if last and last.ended_at else 0
    before = last.id if last else dealt.id
    return id_from(max(ended, (before.int >> 80) + 1), hashlib.sha256(before.bytes).digest())


def withheld(actions: Iterable[str], bet: Bet, balance: int) -> list[str]:
    """The actions whose stake the player cannot pay. A balance of exactly the stake is enough."""
    return [action for action in actions if cost_of(action, bet.amount) > balance]
