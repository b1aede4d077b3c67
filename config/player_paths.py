"""Routing a player's id that holds a slash.

WSGI decodes the path before Django sees it, so `anna%2Flimits` would be taken for the limits of `anna`. Routes are
therefore matched against a path in which the id's own slashes are still encoded.
"""

from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from django.http import HttpRequest, HttpResponse

_PLAYERS = "/v1/operator/players/"


class PlayerPaths:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.path_info.startswith(_PLAYERS):
            request.path_info = "/".join(part.replace("%", "%25").replace("/", "%2F") for part in _segments(request))
        return self._get_response(request)

    def process_view(self, request: HttpRequest, view: object, args: object, kwargs: dict[str, Any]) -> None:
        if request.path_info.startswith(_PLAYERS):
            kwargs["player_id"] = unquote(kwargs["player_id"])


def _segments(request: HttpRequest) -> list[str]:
    """Returns the decoded parts of the path, split where the client sent a bare slash."""
    if scope := request.META.get("asgi.scope"):
        sent = scope["raw_path"].decode("latin-1")
    else:  # the names that WSGI servers use
        sent = request.META.get("RAW_URI") or request.META.get("REQUEST_URI", "")
    segments = [unquote(part) for part in sent.partition("?")[0].split("/")]
    return segments if "/".join(segments) == request.path_info else request.path_info.split("/")
