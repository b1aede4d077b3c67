"""Fun money. Each such session has a player of its own, so nothing that it does can touch a real balance or limit."""

from datetime import datetime

from django.db import transaction

from core.events.journal import Journal
from core.formats import new_id
from games.models import Table
from games.tables.terms import terms_of
from wallets.ledger import Ledger, open_account
from wallets.models import Player
from wallets.stakes import AccountKey

MINIMUM_BETS = 1000  # what a session starts with


@transaction.atomic
def fun_player(*, table: Table, currency: str, actor: str, now: datetime) -> Player:
    """It is a test account too, which keeps it out of every report."""
    id, operator, limits = new_id(), table.operator, terms_of(table).limits_in(currency)
    player = Player.objects.create(
        id=id, operator=operator, external_id=f"fun:{id}", wallet=Player.Wallet.FUN, is_test=True, created_at=now
    )
    account_key, journal = AccountKey(player.id, currency), Journal(now)
    journal.add(player.stream, "player.created", {"player_id": player.external_id, "test": True}, actor=actor)
    open_account(account_key)
    ledger = Ledger(journal)
    ledger.lock([account_key])
    ledger.deposit(account_key, limits.min_bet * MINIMUM_BETS, reference="", actor=actor)
    ledger.write()
    return player
