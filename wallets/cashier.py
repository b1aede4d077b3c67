"""Deposits and withdrawals, for an operator with a transfer wallet."""

from datetime import datetime

from django.db import transaction

from events.formats import Json
from events.journal import Journal
from operators.idempotency import Remember, forget
from wallets.feed import transfer_json
from wallets.ledger import Ledger, Purse, open_purse
from wallets.models import Player, Transfer

_MOVES = {Transfer.Kind.DEPOSIT: Ledger.deposit, Transfer.Kind.WITHDRAWAL: Ledger.withdraw}


@transaction.atomic
def move_funds(
    *,
    player: Player,
    kind: Transfer.Kind,
    amount: int,
    currency: str,
    reference: str = "",
    actor: str,
    now: datetime,
    remember: Remember = forget,
) -> Json:
    player.operator.require_currency(currency)
    purse, journal = Purse(player.id, currency), Journal(now)
    open_purse(purse)
    ledger = Ledger(journal)
    ledger.lock([purse])
    transfer = _MOVES[kind](ledger, purse, amount, reference=reference, actor=actor)
    answer = transfer_json(transfer, player)
    remember(answer, ledger.queue)
    ledger.write(last=True)
    return answer
