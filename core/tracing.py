"""The ids that every log line of the current request or task carries."""

import logging
from contextvars import ContextVar

_ids: ContextVar[dict[str, str] | None] = ContextVar("ids", default=None)


def start(**ids: str) -> None:
    """As a request or task begins, on a thread that may have served another."""
    _ids.set(ids)


def note(**ids: object) -> None:
    """Ids only: never a token, a seed, a card or a name."""
    _ids.set((_ids.get() or {}) | {name: str(value) for name, value in ids.items()})


class AddIds(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        record.__dict__.update(_ids.get() or {})
        return True
