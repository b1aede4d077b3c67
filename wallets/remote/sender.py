"""The threads that empty the outbox. Each wallet has its own, so a slow one holds up no other, and no Celery task."""

import logging
from collections import Counter
from threading import Lock, Thread
from uuid import UUID

from django.db import connection
from django.db.models import Count

from wallets.remote.client import find_wallet
from wallets.remote.models import Wallet
from wallets.remote.outbox import Clock, deliver_next, due

logger = logging.getLogger(__name__)

MAX_THREADS = 4  # for one wallet in one process; each has a database connection

_running: Counter[UUID] = Counter()
_counting = Lock()


def wake_senders(*, clock: Clock) -> None:
    """Returns at once. The threads end when nothing is due, and may die with the process at any point."""
    waiting = dict(due(now=clock()).values_list("operator_id").annotate(Count("id")))
    for wallet in Wallet.objects.filter(pk__in=waiting):
        with _counting:
            while _running[wallet.pk] < min(waiting[wallet.pk] + _running[wallet.pk], wallet.most_calls, MAX_THREADS):
                Thread(target=_send, args=(wallet.pk, clock), name="wallet sender", daemon=True).start()
                _running[wallet.pk] += 1
                waiting[wallet.pk] -= 1


def _send(operator_id: UUID, clock: Clock) -> None:
    try:
        # Read each time, since a wrong address or key is what staff will correct.
        while (wallet := find_wallet(operator_id)) and deliver_next(wallet, clock=clock):
            pass
    except Exception:
        logger.exception("Could not send to the wallet of operator %s", operator_id)
    finally:
        with _counting:
            _running[operator_id] -= 1
        connection.close()
