"""The database errors that say nothing of the request, which may therefore be sent again."""

import psycopg
from django.db import InterfaceError, OperationalError


class StalePlan(OperationalError):
    """A migration changed a table under a prepared statement. Its transaction failed, and will work if run again."""


def is_unavailable(error: BaseException | None) -> bool:
    """Whether the database is busy or down, or has ended this connection."""
    cause = error and error.__cause__
    is_fatal = isinstance(cause, psycopg.Error) and cause.diag.severity_nonlocalized in ("FATAL", "PANIC")
    return is_fatal or isinstance(error, OperationalError | InterfaceError)
