"""An event as it was hashed, and the links between events."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter
from typing import Any

import orjson

from audit.verifier.differences import Check, Difference

GENESIS = "0" * 64
_FIELDS = ("stream", "number", "time", "kind", "actor", "subject", "body", "salt", "previous")
_values = itemgetter(*_FIELDS)


@dataclass(slots=True)
class Event:
    hash: str
    stream: str
    number: int
    time: str  # RFC 3339 in UTC with microseconds, so that text order is time order
    kind: str
    actor: str
    subject: str | None
    body: dict[str, Any]
    salt: str
    previous: str

    def __str__(self) -> str:
        return f"{self.stream} #{self.number} ({self.kind})"

    @classmethod
    def parse(cls, canonical: str) -> "Event":
        content = orjson.loads(raw := canonical.encode())
        if len(content) != len(_FIELDS):
            raise ValueError("it holds more or less than an event")
        return cls(hashlib.sha256(raw).hexdigest(), *_values(content))


def check_unbroken(events: Sequence[Event]) -> None:
    """These events follow one another in one stream, with none between them."""
    for before, event in pairwise(events):
        if event.number != before.number + 1 or event.stream != before.stream:
            raise Difference(Check.CHAIN, f"{before.stream} #{before.number + 1}", "this event is missing")
        if event.previous != before.hash:
            raise Difference(Check.CHAIN, before, "its hash is not the one that the next event links to")


def check_in_order(events: Sequence[Event]) -> None:
    """These events are of one stream, each once, and in its order."""
    for before, event in pairwise(events):
        if event.stream != before.stream or event.number <= before.number:
            raise Difference(Check.CHAIN, event, f"it does not come after {before}")
        if event.number == before.number + 1:
            check_unbroken((before, event))
