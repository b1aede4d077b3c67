"""Errors as HTTP: everything that goes wrong under /v1 is an RFC 9457 problem with a stable code."""

import logging
import math
import sys
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.http import HttpRequest, HttpResponse
from django.views import defaults
from rest_framework import exceptions

from core.api.responses import problem_response
from core.database import is_unavailable
from core.errors import Refusal

logger = logging.getLogger(__name__)


def handle_api_error(error: Exception, context: dict[str, Any]) -> HttpResponse | None:
    """Return None to leave the error to Django, which logs it and calls `server_error`."""
    if isinstance(error, Refusal):
        return problem_response(error)
    if isinstance(error, exceptions.Throttled):
        response = problem_response(Refusal("rate_limited", str(error.detail), status=429))
        response["Retry-After"] = max(1, math.ceil(getattr(error, "wait", None) or 0))
        return response
    if isinstance(error, exceptions.APIException):
        return problem_response(Refusal(error.default_code, str(error.detail), status=error.status_code))
    if is_unavailable(error):
        logger.error("The database is unavailable: %s", error)
        return _unavailable(context["request"])
    return None


def _is_api(request: HttpRequest) -> bool:
    return request.path.startswith("/v1/")


def _unavailable(request: HttpRequest) -> HttpResponse:
    if _is_api(request):
        detail = "The database is busy or down. Send the same request again, with the same key or turn."
        response = problem_response(Refusal("unavailable", detail, status=503))
    else:
        response = HttpResponse("The service is unavailable. Try again in a moment.", "text/plain", status=503)
    response["Retry-After"] = 1
    return response


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not _is_api(request):
        return defaults.bad_request(request, exception)
    detail = str(exception) if isinstance(exception, SuspiciousOperation) else "The request cannot be read."
    return problem_response(Refusal("invalid_request", detail, status=400))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not _is_api(request):
        return defaults.page_not_found(request, exception)
    return problem_response(Refusal("not_found", "No such route or id. /v1/docs lists the routes.", status=404))


def server_error(request: HttpRequest) -> HttpResponse:
    if is_unavailable(sys.exception()):
        return _unavailable(request)
    if not _is_api(request):
        return defaults.server_error(request)
    detail = "The server failed. It is safe to send the same request again, with the same key or turn."
    return problem_response(Refusal("server_error", detail, status=500))
