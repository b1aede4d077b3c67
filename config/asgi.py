"""The web process. Django runs on a fixed pool of threads, each with its own database connection, behind an event
loop that holds the push streams."""

from typing import Any

from a2wsgi import WSGIMiddleware
from asgiref.typing import ASGI3Application
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.urls import get_resolver
from django.utils.module_loading import import_string

from config.startup import load_django
from core.api.bodies import BufferBodies


def create_application() -> ASGI3Application:
    load_django()
    wsgi: Any = WSGIHandler()
    threads: Any = WSGIMiddleware(wsgi, workers=settings.WEB_THREADS)
    # This is imported by name, since it needs Django to be set up.
    application: ASGI3Application = import_string("games.push.streams.Streams")(BufferBodies(threads))
    get_resolver().resolve("/healthz")  # or the first request would wait for every view to be imported
    return application
