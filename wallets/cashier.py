"""Deposits and withdrawals, for an operator with a transfer wallet."""

from datetime import datetime

from django.db import transaction

from core.api.idempotency import Remember, forget
from core.events.journal import Journal
from core.formats import Json
from wallets.feed import transfer_json
from wallets.ledger import AccountKey, Ledger, open_account
from wallets.models import Player, Transfer
from wallets.protection.policy import policy_of
from wallets.protection.standing import exclusion_block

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
    account_key, journal = AccountKey(player.id, currency), Journal(now)
    open_account(account_key)
    ledger = Ledger(journal)
    ledger.lock([account_key])
    locked = ledger.locked_player(player.id) or player
    if kind == Transfer.Kind.DEPOSIT and (block := exclusion_block(policy_of(player.operator, locked, now))):
        raise block.refusal("player_id")
    transfer = _MOVES[kind](ledger, account_key, amount, reference=reference, actor=actor)
    answer = transfer_json(transfer, player, test=locked.is_test)
    remember(answer, ledger.queue)
    ledger.write(last=True)
    return answer
