"""Keeping long background work out of the way of other work."""

import logging
from collections.abc import Callable
from functools import wraps
from threading import Lock
from typing import ParamSpec

from django.db import InterfaceError

from operators.models import Operator

logger = logging.getLogger(__name__)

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


def for_each_operator(work: Callable[[Operator], object], *, doing: str) -> None:
    """One operator's fault is logged, and holds up no other."""
    for operator in Operator.objects.order_by("slug"):
        try:
            work(operator)
        except InterfaceError:  # the connection is lost, for them all
            raise
        except Exception:
            logger.exception("Could not %s of %s", doing, operator.slug)
