"""Rate limits, counted in Redis where there is one, so that they hold across processes."""

import logging
import time
from functools import cache

from django.conf import settings
from limits import parse
from limits.storage import MemoryStorage, storage_from_string
from limits.strategies import FixedWindowRateLimiter
from redis import RedisError
from rest_framework.exceptions import Throttled

logger = logging.getLogger(__name__)
_parse_rate = cache(parse)


@cache
def _limiter(redis_url: str) -> FixedWindowRateLimiter:
    if not redis_url:
        return FixedWindowRateLimiter(MemoryStorage())
    url = redis_url.replace("unix://", "redis+unix://", 1)
    return FixedWindowRateLimiter(storage_from_string(url, socket_timeout=0.25, socket_connect_timeout=0.25))


def count_request(*, caller: str, rate: str) -> None:
    limiter, limit = _limiter(settings.REDIS_URL), _parse_rate(rate)
    try:
        if limiter.hit(limit, caller):
            return
        wait = limiter.get_window_stats(limit, caller).reset_time - time.time()
    except RedisError as error:
        # Redis holds nothing that cannot be lost, so losing it must not stop play.
        logger.warning("Rate limits are off while Redis does not answer: %s", error)
        return
    raise Throttled(wait, f"Over the limit of {rate}.")
