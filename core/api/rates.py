"""Rate limits, counted in Redis where there is one, so that they hold across processes.
Without Redis, and while it is down, each process counts for itself.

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
from limits import RateLimitItem, parse
from limits.storage import MemoryStorage, Storage, storage_from_string
from redis import RedisError
from rest_framework.exceptions import Throttled

logger = logging.getLogger(__name__)
_parse_rate = cache(parse)

SHARES = 256  # a process may leave one such share of the remaining limit unreported
REDIS_RETRY_SECONDS = 5


@dataclass
class _LocalCount:
    unreported: int = 0
    allowance: int = 0
    lock: Lock = field(default_factory=Lock)


def count_request(*, caller: str, rate: str) -> None:
    local = _local_count(caller, rate)
    with local.lock:
        local.unreported += 1
        if local.unreported <= local.allowance:
            return
        requests, local.unreported, local.allowance = local.unreported, 0, 0
    left, wait = _counter(settings.REDIS_URL).add(_parse_rate(rate), caller, requests)
    if left < 0:
        raise Throttled(wait, f"Over the limit of {rate}.")
    local.allowance = left // SHARES


class _Counter:
    """Counts in Redis, or else in this process. Redis holds nothing that cannot be lost, so play goes on without it."""

    def __init__(self, redis_url: str) -> None:
        url = redis_url.replace("unix://", "redis+unix://", 1)
        timeouts = {"socket_timeout": 0.25, "socket_connect_timeout": 0.25}
        self._redis = cast(Storage, storage_from_string(url, **timeouts)) if url else None
        self._memory = MemoryStorage()
        self._retry_at = 0.0

    def add(self, limit: RateLimitItem, caller: str, requests: int) -> tuple[int, float]:
        """Returns how much of the limit is left and, if it is exceeded, the seconds until it resets."""
        if self._redis and self._retry_at <= time.time():
            try:
                return _add(self._redis, limit, caller, requests)
            except RedisError as error:
                self._retry_at = time.time() + REDIS_RETRY_SECONDS  # or every request would wait for the timeout
                logger.warning("Redis does not answer, so this process counts requests for itself: %s", error)
        return _add(self._memory, limit, caller, requests)


def _add(storage: Storage, limit: RateLimitItem, caller: str, requests: int) -> tuple[int, float]:
    key = limit.key_for(caller)
    left = limit.amount - storage.incr(key, limit.get_expiry(), requests)
    return left, storage.get_expiry(key) - time.time() if left < 0 else 0


_counter = cache(_Counter)


@lru_cache(maxsize=65_536)
def _local_count(caller: str, rate: str) -> _LocalCount:
    return _LocalCount()
