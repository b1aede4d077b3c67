"""Background work that is done for each operator in turn."""

import logging
from collections.abc import Callable

from django.db import InterfaceError

from operators.models import Operator

logger = logging.getLogger(__name__)


def for_each_operator(work: Callable[[Operator], object], *, doing: str) -> None:
    """One operator's fault is logged, and holds up no other."""
    for operator in Operator.objects.order_by("slug"):
        try:
            work(operator)
        except InterfaceError:  # the connection is lost, for them all
            raise
        except Exception:
            logger.exception("Could not %s of %s", doing, operator.slug)
