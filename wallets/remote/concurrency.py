"""The limit on a web process's wallet calls in flight, since a request that waits for one holds a thread."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Condition
from uuid import UUID

from django.conf import settings

from wallets.remote.models import Wallet

MAX_WAIT_SECONDS = 1.0
MISSES_TO_FAIL = 2
BALANCE_PAUSE_SECONDS = 5.0


class WalletBusy(Exception):
    pass


@dataclass
class WalletLoad:
    """One wallet's calls in flight, and how it has responded lately."""

    started: list[float] = field(default_factory=list)
    misses: int = 0  # calls in a row that had no response
    paused_until: float = 0  # until then, no call is made only to show a balance

    @property
    def is_failing(self) -> bool:
        return self.misses >= MISSES_TO_FAIL

    def note(self, *, responded: bool, counts: bool = True) -> None:
        self.misses = 0 if responded else self.misses + counts
        self.paused_until = 0 if responded else time.monotonic() + BALANCE_PAUSE_SECONDS


class ConcurrencyLimit:
    """One wallet gets half of the threads, and a failing one gets one. A request waits briefly for a wallet that is
    responding, but never on the last free thread."""

    def __init__(self) -> None:
        self._changed = Condition()
        self._loads: dict[UUID, WalletLoad] = defaultdict(WalletLoad)
        self._waiting = 0

    @contextmanager
    def admit(self, wallet: Wallet, *, for_stake: bool) -> Iterator[WalletLoad]:
        with self._changed:
            load = self._loads[wallet.operator_id]
            self._wait_for_room(load, wallet, for_stake)
            load.started.append(started := time.monotonic())
        try:
            yield load
        finally:
            with self._changed:
                load.started.remove(started)
                self._changed.notify_all()

    def _wait_for_room(self, load: WalletLoad, wallet: Wallet, for_stake: bool) -> None:
        def has_room() -> bool:
            share = min(wallet.most_calls, max(1, settings.WEB_THREADS // 2))
            return len(load.started) < (1 if load.is_failing else share)

        # However many threads other wallets hold, a healthy one can make one call.
        threads = 1 + self._waiting + sum(len(each.started) for each in self._loads.values())
        if threads >= max(2, settings.WEB_THREADS) and (load.started or load.is_failing):
            raise WalletBusy
        if not for_stake and (not has_room() or time.monotonic() < load.paused_until):
            raise WalletBusy
        if not has_room():
            seconds = 0 if load.is_failing else max(load.started) + MAX_WAIT_SECONDS - time.monotonic()
            self._waiting += 1
            found_room = self._changed.wait_for(has_room, max(0, seconds))
            self._waiting -= 1
            if not found_room:
                raise WalletBusy


concurrency_limit = ConcurrencyLimit()
