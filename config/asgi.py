"""The web process. Django runs on a fixed pool of threads, each with its own database connection, behind an event
loop that holds the push streams."""

from typing import Any

from a2wsgi import WSGIMiddleware
from asgiref.typing import ASGI3Application, ASGIReceiveCallable, ASGISendCallable, Scope
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.urls import get_resolver
from django.utils import timezone
from django.utils.module_loading import import_string

from config.startup import load_django


class WholeBodies:
    """Reads an API request's body before Django does. A slow client then holds no thread, and a chunked body, which
    Django would take for an empty one, gets its length.

    A request has arrived once its body is whole, and that time is noted before it waits for a thread.
    """

    def __init__(self, application: ASGI3Application, max_bytes: int) -> None:
        self._application, self._max_bytes = application, max_bytes

    async def __call__(self, scope: Scope, receive: ASGIReceiveCallable, send: ASGISendCallable) -> None:
        if scope["type"] != "http" or not scope["path"].startswith("/v1/"):
            return await self._application(scope, receive, send)
        body, more = b"", True
        while more and len(body) <= self._max_bytes:  # so that the API sees what is too large
            message = await receive()
            if message["type"] != "http.request":
                return None
            body, more = body + message.get("body", b""), message.get("more_body", False)

        async def receive_body() -> Any:
            return {"type": "http.request", "body": body, "more_body": False}

        headers = [header for header in scope["headers"] if header[0] not in (b"content-length", b"transfer-encoding")]
        scope["headers"] = [*headers, (b"content-length", b"%d" % len(body))]
        scope["extensions"] = {**(scope.get("extensions") or {}), "cutcard": {"arrived_at": timezone.now()}}
        return await self._application(scope, receive_body, send)


def create_application() -> ASGI3Application:
    load_django()
    wsgi: Any = WSGIHandler()
    threads: Any = WSGIMiddleware(wsgi, workers=settings.WEB_THREADS)
    # By name, since these cannot be imported before Django is set up.
    whole_bodies = WholeBodies(threads, import_string("core.api.parser.MAX_BYTES"))
    application: ASGI3Application = import_string("games.push.streams.Streams")(whole_bodies)
    get_resolver().resolve("/healthz")  # or the first request would wait for every view to be imported
    return application
