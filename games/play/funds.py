"""Money as play sees it. The engine knows no balances: they only filter what it offers."""

from collections.abc import Iterable

from games.engine.bets import cost_of, stakes_of
from games.models import Bet
from wallets.ledger import Stake


def stakes(bet: Bet) -> list[Stake]:
    """What the bet has put at risk so far, the newest last."""
    return [
        Stake(bet.purse, bet.round_id, bet.id, number, amount)
        for number, amount in stakes_of(bet.amount, bet.answers).items()
    ]


def withheld(actions: Iterable[str], bet: Bet, balance: int) -> list[str]:
    """The actions whose stake the player cannot pay. A balance of exactly the stake is enough."""
    return [action for action in actions if cost_of(action, bet.amount) > balance]
