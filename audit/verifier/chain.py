"""Parses events as they were hashed, and checks the links between them."""

from collections.abc import Sequence
from hashlib import sha256
from itertools import pairwise
from typing import Any

from msgspec import Raw, Struct, field, json

from audit.verifier.differences import Check, Difference
from core.events.kinds import KINDS
from core.events.versions import require_version

GENESIS = "0" * 64
_UNHASHED = "not hashed yet"
_OPENING_BRACE = ord("{")


class Event(Struct, forbid_unknown_fields=True, gc=False):
    """The fields are in the order in which they are stored, which is the quickest to decode."""

    actor: str
    raw_body: Raw = field(name="body")  # The reader that checks it decodes it, with its kind's `read`.
    kind: str
    number: int
    previous: str
    salt: str
    stream: str
    subject: str | None
    time: str  # RFC 3339 in UTC with microseconds, so that text order is time order
    version: int = 1  # of this kind's format
    hash: str = _UNHASHED  # of the bytes that hold the other fields

    def __str__(self) -> str:
        return f"{self.stream} #{self.number} ({self.kind})"

    @property
    def body(self) -> dict[str, Any]:
        """Every field of the body, declared or not."""
        return json.decode(self.raw_body, type=dict)


_decode = json.Decoder(Event).decode


def parse_event(canonical: bytes) -> Event:
    """Each field but the version must be there, and of its type, and there may be no other."""
    event = _decode(canonical)
    if event.version != 1:
        latest = KINDS[event.kind].version if event.kind in KINDS else 1
        require_version(event.kind, event.version, range(1, latest + 1))
    if memoryview(event.raw_body)[0] != _OPENING_BRACE:
        raise ValueError("an event's body must be an object")
    if event.hash is not _UNHASHED:
        raise ValueError("an event cannot hold its own hash")
    event.hash = sha256(canonical).hexdigest()
    return event


def check_unbroken(events: Sequence[Event]) -> None:
    """Checks that the events follow one another in one stream, with none between them."""
    for before, event in pairwise(events):
        if event.number != before.number + 1 or event.stream != before.stream:
            raise Difference(Check.CHAIN, f"{before.stream} #{before.number + 1}", "this event is missing")
        if event.previous != before.hash:
            raise Difference(Check.CHAIN, before, "its hash is not the one that the next event links to")


def check_in_order(events: Sequence[Event]) -> None:
    """Checks that the events are of one stream, each once, and in its order."""
    for before, event in pairwise(events):
        if event.stream != before.stream or event.number <= before.number:
            raise Difference(Check.CHAIN, event, f"it does not come after {before}")
        if event.number == before.number + 1:
            check_unbroken((before, event))
