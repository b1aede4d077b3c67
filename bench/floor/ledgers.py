"""The same two-legged transfers, in the same durable transactions, through both ledgers by turns. Prints JSON.

They are made as the server would make them, by its number of processes and threads. Cutcard's ledger also locks each
player, keeps the balance and writes a chained event for each transfer; hordak is asked for none of that.
"""

import json
import multiprocessing
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from decimal import Decimal
from itertools import islice
from multiprocessing.synchronize import Barrier

from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone
from hordak.models import Account
from moneyed import Money

from core.formats import new_id
from core.unit_of_work import unit_of_work
from operators.models import Operator
from wallets.cashier import move_funds
from wallets.ledger import Kind, Ledger
from wallets.players import save_player
from wallets.stakes import AccountKey, Stake

SEATS = 7
TURNS, TRANSACTIONS_A_TURN = 8, 3 * (SEATS + 1)

# Work does one transaction at a time, without end, and yields how many transfers each made.
Work = Iterator[int]


class Cutcard:
    def __init__(self) -> None:
        operator, by = Operator.objects.get(wallet="transfer"), {"actor": "command", "now": timezone.now()}
        players = [save_player(operator=operator, external_id=str(new_id()), details={}, **by) for _ in range(SEATS)]
        for player in players:
            move_funds(player=player, kind=Kind.DEPOSIT, amount=10**9, currency="EUR", **by)
        self.accounts = [AccountKey(player.id, "EUR") for player in players]

    def rounds(self) -> Work:
        """A full table: each stake is held in a transaction of its own, and one settles them all."""
        while round_id := new_id():
            stakes = [Stake(account_key, round_id, new_id(), 0, 100) for account_key in self.accounts]
            for stake in stakes:
                with self._ledger([stake.account_key]) as ledger:
                    ledger.hold(stake, actor="command")
                yield 1
            with self._ledger(self.accounts) as ledger:
                for stake in stakes:
                    ledger.pay(stake, 0)
            yield SEATS

    def deposits(self) -> Work:
        while True:
            with self._ledger(self.accounts[:1]) as ledger:
                ledger.deposit(self.accounts[0], 100, reference="", actor="command")
            yield 1

    @contextmanager
    def _ledger(self, accounts: list[AccountKey]) -> Iterator[Ledger]:
        with unit_of_work(timezone.now()) as work:
            ledger = Ledger(work)
            ledger.lock(accounts)
            yield ledger


class Hordak:
    def __init__(self) -> None:
        self.held, self.house, *self.players = (
            Account.objects.create(name=str(number), type="LI", currencies=["EUR"]) for number in range(2 + SEATS)
        )
        self.amount = Money(Decimal(1), "EUR")

    def rounds(self) -> Work:
        while True:
            for player in self.players:
                player.transfer_to(self.held, self.amount)
                yield 1
            with transaction.atomic():
                for _ in self.players:
                    self.held.transfer_to(self.house, self.amount)
            yield SEATS

    def deposits(self) -> Work:
        while True:
            self.house.transfer_to(self.players[0], self.amount)
            yield 1


def _works() -> dict[str, Work]:
    ledgers = {"cutcard": Cutcard(), "hordak": Hordak()}
    return {
        f"{name} {kind}": getattr(each, kind)() for kind in ("rounds", "deposits") for name, each in ledgers.items()
    }


def _take_turns(works: dict[str, Work], together: Barrier) -> dict[str, float]:
    """Return the transfers that this thread made of each work, for each second that all threads were at it."""
    made, seconds = Counter[str](), dict.fromkeys(works, 0.0)
    for turn in range(TURNS + 1):
        for name, work in works.items():
            started, transfers = time.monotonic(), sum(islice(work, TRANSACTIONS_A_TURN))
            together.wait(120)
            if turn:  # the first warms up
                made[name] += transfers
                seconds[name] += time.monotonic() - started
    return {name: made[name] / seconds[name] for name in works}


def _process(share: list[dict[str, Work]], together: Barrier, report: Callable[[dict[str, float]], None]) -> None:
    with ThreadPoolExecutor(len(share)) as threads:
        for rates in threads.map(_take_turns, share, [together] * len(share)):
            report(rates)


def measure(*, processes: int) -> None:
    shares = [[_works() for _ in range(settings.WEB_THREADS)] for _ in range(processes)]
    for work in (work for share in shares for works in share for work in works.values()):
        sum(islice(work, TRANSACTIONS_A_TURN))
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")  # or hordak's queries would be planned for empty tables
    connection.close()
    fork, threads = multiprocessing.get_context("fork"), processes * settings.WEB_THREADS
    together, reports = fork.Barrier(threads), fork.Queue()
    for share in shares:
        fork.Process(target=_process, args=(share, together, reports.put)).start()
    rates = [reports.get(timeout=300) for _ in range(threads)]
    sys.stdout.write(json.dumps({name: sum(each[name] for each in rates) for name in rates[0]}))
