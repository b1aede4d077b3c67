"""Two-legged transfers, each in a durable transaction of its own, through both ledgers by turns. Prints JSON."""

import json
import sys
import time
from collections.abc import Callable
from decimal import Decimal

from django.db import transaction
from django.utils import timezone
from hordak.models import Account
from moneyed import Money

from events.journal import Journal
from wallets.ledger import Ledger, Purse
from wallets.models import Balance

TURNS, TRANSFERS_A_TURN = 10, 100


def cutcard() -> Callable[[], None]:
    """Beside its two entries, each transfer also locks the player, keeps the balance and writes a chained event."""
    purse = Purse(*Balance.objects.values_list("player_id", "currency")[0])

    @transaction.atomic
    def transfer() -> None:
        journal = Journal(timezone.now())
        ledger = Ledger(journal)
        ledger.lock([purse])
        ledger.deposit(purse, 100, reference="", actor="command")
        journal.write()
        ledger.write()

    return transfer


def hordak() -> Callable[[], None]:
    source, target = (Account.objects.create(name=name, type="LI", currencies=["EUR"]) for name in ("from", "to"))
    return lambda: source.transfer_to(target, Money(Decimal(1), "EUR"))


def measure() -> None:
    ledgers = {"cutcard": cutcard(), "hordak": hordak()}
    seconds = dict.fromkeys(ledgers, 0.0)
    for _ in range(TURNS):
        for name, transfer in ledgers.items():
            started = time.perf_counter()
            for _ in range(TRANSFERS_A_TURN):
                transfer()
            seconds[name] += time.perf_counter() - started
    sys.stdout.write(json.dumps({name: TURNS * TRANSFERS_A_TURN / spent for name, spent in seconds.items()}))
