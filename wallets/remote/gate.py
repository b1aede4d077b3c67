"""The cap on a web process's calls in flight. A request that waits for a wallet holds a thread that others need."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Condition
from uuid import UUID

from django.conf import settings

from wallets.remote.models import Wallet

PATIENCE_SECONDS = 1.0
SILENCES_TO_FAIL = 2
QUIET_SECONDS = 5.0


class Busy(Exception):
    pass


@dataclass
class Line:
    """One wallet's calls."""

    started: list[float] = field(default_factory=list)
    silences: int = 0  # calls in a row that had no answer
    quiet_until: float = 0  # no call is made only to show a balance

    @property
    def is_failing(self) -> bool:
        return self.silences >= SILENCES_TO_FAIL

    def note(self, *, answered: bool, counts: bool = True) -> None:
        self.silences = 0 if answered else self.silences + counts
        self.quiet_until = 0 if answered else time.monotonic() + QUIET_SECONDS


class Gate:
    """One wallet gets half of the threads, and a failing one gets one. A request waits briefly for a wallet that is
    moving, but never on the last free thread."""

    def __init__(self) -> None:
        self._changed = Condition()
        self._lines: dict[UUID, Line] = defaultdict(Line)
        self._threads = 0  # in a call or waiting for one

    @contextmanager
    def admit(self, wallet: Wallet, *, for_stake: bool) -> Iterator[Line]:
        with self._changed:
            line = self._lines[wallet.operator_id]
            self._threads += 1
        try:
            with self._changed:
                started = self._wait_for_turn(line, wallet, for_stake)
            try:
                yield line
            finally:
                with self._changed:
                    line.started.remove(started)
                    self._changed.notify_all()
        finally:
            with self._changed:
                self._threads -= 1

    def _wait_for_turn(self, line: Line, wallet: Wallet, for_stake: bool) -> float:
        def has_room() -> bool:
            share = min(wallet.most_calls, max(1, settings.WEB_THREADS // 2))
            return len(line.started) < (1 if line.is_failing else share)

        # Whatever other wallets hold, a sound one can make one call.
        if self._threads >= max(2, settings.WEB_THREADS) and (line.started or line.is_failing):
            raise Busy
        if not for_stake and (not has_room() or time.monotonic() < line.quiet_until):
            raise Busy
        if not has_room():
            patience = 0 if line.is_failing else max(line.started) + PATIENCE_SECONDS - time.monotonic()
            if not self._changed.wait_for(has_room, max(0, patience)):
                raise Busy
        line.started.append(started := time.monotonic())
        return started


gate = Gate()
