"""Background work that is done for each operator in turn."""

from collections.abc import Callable

from core.workers import log_failure
from operators.models import Operator


def for_each_operator(work: Callable[[Operator], object], *, doing: str) -> None:
    """One operator's fault is logged, and holds up no other."""
    for operator in Operator.objects.order_by("slug"):
        with log_failure(f"{doing} of {operator.slug}"):
            work(operator)
