"""Middleware that gives each request an id, logs it and measures its latency."""

import logging
import re
import time
from collections.abc import Callable
from uuid import uuid4

from django.http import HttpRequest, HttpResponse

from config.metrics import LATENCY
from core import tracing

logger = logging.getLogger("cutcard.requests")

_USABLE_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"})


def observe(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        given = request.META.get("HTTP_X_REQUEST_ID", "")
        request_id = given if _USABLE_ID.fullmatch(given) else uuid4().hex
        tracing.start(request_id=request_id)
        started = time.perf_counter()
        response = get_response(request)
        seconds = time.perf_counter() - started

        method, route = request.method if request.method in _METHODS else "other", route_of(request)
        LATENCY.labels(method, route, response.status_code).observe(seconds)
        fields = {"method": method, "route": route, "status": response.status_code, "seconds": round(seconds, 4)}
        logger.info("%(method)s %(route)s %(status)s", fields, extra=fields)
        response["X-Request-ID"] = request_id
        return response

    return middleware


def route_of(request: HttpRequest) -> str:
    """Returns the URL pattern, since the path can hold a launch code, an invitation or a player's id."""
    return f"/{request.resolver_match.route}" if request.resolver_match else "other"
