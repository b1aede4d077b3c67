"""The ids that every log line of the current request or task carries."""

import logging
from contextvars import ContextVar

_ids: ContextVar[dict[str, str] | None] = ContextVar("ids", default=None)


def start(**ids: str) -> None:
    """Sets the ids as a request or task begins, and drops those of the last one on this thread."""
    _ids.set(ids)


def note(**ids: object) -> None:
    """Adds ids to the current log context. Never pass a token, a seed, a card or a name."""
    _ids.set((_ids.get() or {}) | {name: str(value) for name, value in ids.items()})


class AddIds(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        record.__dict__.update(_ids.get() or {})
        return True
