"""The one writer of events."""

import hashlib
import secrets
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

import rfc8785
from django.db.models import QuerySet

from events.formats import Json, timestamp
from events.models import Event, Stream
from events.statements import Prepared, insert

SERVER = "server"


class StreamKey(NamedTuple):
    name: str
    operator_id: UUID


def link_hash(canonical: str) -> str:
    return hashlib.sha256(canonical.encode()).hexdigest()


class Journal:
    """Collects the events of one transaction and writes them together.

    Writing locks the streams. They come last in the lock order, so write once every other lock is held. Outside a
    transaction it is refused: an event commits together with the change that it records.
    """

    def __init__(self, now: datetime) -> None:
        self.now = now
        self._pending: list[tuple[Event, Json]] = []

    def add(self, stream: StreamKey, kind: str, body: Json, *, actor: str, subject: UUID | None = None) -> Event:
        """The event gets its id, number and hash in `write`. A body holds ids, never a name or an address."""
        event = Event(
            stream_id=stream.name,
            operator_id=stream.operator_id,
            time=self.now,
            kind=kind,
            actor=actor,
            subject=subject,
        )
        self._pending.append((event, body))
        return event

    def unwritten(self) -> list[tuple[Event, Json]]:
        """What this transaction has added and no query can see yet, each with its body."""
        return list(self._pending)

    def write(self) -> None:
        if not self._pending:
            return
        streams = _lock({StreamKey(event.stream_id, event.operator_id) for event, _ in self._pending})
        for event, body in self._pending:
            _link(event, body, streams[event.stream_id])
        insert([event for event, _ in self._pending])
        self._pending.clear()


def record(
    stream: StreamKey, kind: str, body: Json, *, actor: str, now: datetime, subject: UUID | None = None
) -> Event:
    """Write a transaction's only event."""
    journal = Journal(now)
    event = journal.add(stream, kind, body, actor=actor, subject=subject)
    journal.write()
    return event


def open_streams(keys: Collection[StreamKey]) -> None:
    streams = [Stream(name=key.name, operator_id=key.operator_id) for key in sorted(keys)]
    Stream.objects.bulk_create(streams, ignore_conflicts=True)


def _lock(keys: Collection[StreamKey]) -> dict[str, Stream]:
    names = {key.name for key in keys}
    streams = {stream.name: stream for stream in _locked_streams(names)}
    if len(streams) < len(names):
        open_streams([key for key in keys if key.name not in streams])
        streams = {stream.name: stream for stream in _locked_streams(names)}
    return streams


@Prepared
def _locked_streams(names: set[str]) -> QuerySet[Stream]:
    return Stream.objects.select_for_update(no_key=True).filter(name__in=names).order_by("name")


def _link(event: Event, body: Json, stream: Stream) -> None:
    event.number = stream.length + 1
    content: Json = {
        "stream": stream.name,
        "number": event.number,
        "time": timestamp(event.time),
        "kind": event.kind,
        "actor": event.actor,
        "subject": str(event.subject) if event.subject else None,
        "body": body,
        # A proof shows the hashes of its neighbours. The salt stops anyone from guessing what they hold.
        "salt": secrets.token_hex(16),
        "previous": stream.head,
    }
    event.canonical = rfc8785.dumps(content).decode()
    event.hash = link_hash(event.canonical)
    stream.length, stream.head = event.number, event.hash
