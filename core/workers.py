"""Keeps slow or failing background work from holding up other work."""

import logging
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import wraps
from threading import Lock, Thread
from typing import ParamSpec

from django.db import InterfaceError, connection

logger = logging.getLogger(__name__)
Arguments = ParamSpec("Arguments")
Clock = Callable[[], datetime]


def one_at_a_time(work: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """A call is skipped while another runs in this process.

    Work that outlasts its schedule would otherwise take every thread of a worker, and the tables' clocks need them.
    """
    running = Lock()

    @wraps(work)
    def unless_running(*arguments: Arguments.args, **options: Arguments.kwargs) -> None:
        if running.acquire(blocking=False):
            try:
                work(*arguments, **options)
            finally:
                running.release()

    return unless_running


@contextmanager
def log_failure(doing: str) -> Iterator[None]:
    """Logs an exception and swallows it, so that one item of a loop cannot hold up the others."""
    try:
        yield
    except InterfaceError:  # the connection is lost, so the others would fail too
        raise
    except Exception:
        logger.exception("Could not %s", doing)


class Lane:
    """Threads outside Celery's pool, for a queue that waits on other people's servers.

    Each thread has a database connection, and may die with the process at any point.
    """

    def __init__(self, name: str) -> None:
        self._name, self._running, self._counting = name, Counter[Hashable](), Lock()

    def start(self, work: Callable[[], None], *, doing: str, max_threads: int, key: Hashable = None) -> None:
        """Starts a thread for the work, unless `max_threads` are already running under this key."""

        def run() -> None:
            try:
                with log_failure(doing):
                    work()
            finally:
                with self._counting:
                    self._running[key] -= 1
                connection.close()

        with self._counting:
            if self._running[key] < max_threads:
                Thread(target=run, name=self._name, daemon=True).start()
                self._running[key] += 1
