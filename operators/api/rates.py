"""Rate limits, counted in Redis where there is one, so that they hold across processes.

A caller who is far from the limit is counted in this process, and reported every so many requests. The nearer the
limit, the more often, and at last each time.
"""

import logging
import time
from dataclasses import dataclass, field
from functools import cache, lru_cache
from threading import Lock
from typing import cast

from django.conf import settings
from limits import parse
from limits.storage import MemoryStorage, Storage, storage_from_string
from redis import RedisError
from rest_framework.exceptions import Throttled

logger = logging.getLogger(__name__)
_parse_rate = cache(parse)

SHARES = 256  # of what is left of a limit, a process lets one such part go unreported


@dataclass
class _Tab:
    unreported: int = 0
    allowance: int = 0
    lock: Lock = field(default_factory=Lock)


def count_request(*, caller: str, rate: str) -> None:
    tab = _tab(caller, rate)
    with tab.lock:
        tab.unreported += 1
        if tab.unreported <= tab.allowance:
            return
        requests, tab.unreported, tab.allowance = tab.unreported, 0, 0
    storage, limit = _storage(settings.REDIS_URL), _parse_rate(rate)
    key = limit.key_for(caller)
    try:
        left = limit.amount - storage.incr(key, limit.get_expiry(), requests)
        if left >= 0:
            tab.allowance = left // SHARES
            return
        wait = storage.get_expiry(key) - time.time()
    except RedisError as error:
        # Redis holds nothing that cannot be lost, so losing it must not stop play.
        logger.warning("Rate limits are off while Redis does not answer: %s", error)
        return
    raise Throttled(wait, f"Over the limit of {rate}.")


@lru_cache(maxsize=65_536)
def _tab(caller: str, rate: str) -> _Tab:
    return _Tab()


@cache
def _storage(redis_url: str) -> Storage:
    if not redis_url:
        return MemoryStorage()
    url = redis_url.replace("unix://", "redis+unix://", 1)
    return cast(Storage, storage_from_string(url, socket_timeout=0.25, socket_connect_timeout=0.25))
