"""Fun money. Each such session has a player of its own, so nothing that it does can touch a real balance or limit."""

from datetime import datetime

from core.formats import new_id
from core.unit_of_work import unit_of_work
from games.models import Table
from games.tables.config import config_of
from wallets.event_kinds import PLAYER_CREATED
from wallets.ledger import Ledger
from wallets.models import Player
from wallets.stakes import AccountKey

OPENING_BALANCE_IN_BETS = 1000  # times the table's minimum bet


def fun_player(*, table: Table, currency: str, actor: str, now: datetime) -> Player:
    """Create and fund a player for one session. It is a test account too, which keeps it out of every report."""
    id, operator, limits = new_id(), table.operator, config_of(table).limits_in(currency)
    with unit_of_work(now) as work:
        player = Player.objects.create(
            id=id, operator=operator, external_id=f"fun:{id}", wallet=Player.Wallet.FUN, is_test=True, created_at=now
        )
        work.journal.add(player.stream, PLAYER_CREATED(player.external_id, test=True), actor=actor)
        ledger, account_key = Ledger(work), AccountKey(player.id, currency)
        ledger.open_and_lock(account_key)
        ledger.deposit(account_key, limits.min_bet * OPENING_BALANCE_IN_BETS, reference="", actor=actor)
    return player
