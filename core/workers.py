"""Keeping long background work out of the way of other work."""

from collections.abc import Callable
from functools import wraps
from threading import Lock
from typing import ParamSpec

Arguments = ParamSpec("Arguments")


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
