"""Recording when a client was connected, so that a dispute can tell a slow player from a lost connection."""

from datetime import datetime
from uuid import UUID

from django.db import transaction

from core.events.journal import record
from core.events.kinds import Body, Payload
from games.models import Connection, Session
from wallets.event_kinds import SESSION_CONNECTED, SESSION_DISCONNECTED

MAX_CONNECTIONS_KEPT = 1000  # for each session


def device_of(user_agent: str) -> str:
    return "".join(filter(str.isprintable, user_agent))[:200]


@transaction.atomic
def connect(*, session_id: UUID, device: str, now: datetime) -> Connection:
    """Record a connection. Beyond the session's maximum, it is served but not saved."""
    session = Session.objects.select_related("player").get(pk=session_id)
    device = "" if session.player.erased_at else device
    connection = Connection(operator_id=session.operator_id, session=session, device=device, connected_at=now)
    if session.connections.count() < MAX_CONNECTIONS_KEPT:
        connection.save(force_insert=True)
        _record(connection.session, SESSION_CONNECTED(connection.id), now)
    return connection


@transaction.atomic
def disconnect(*, connection: Connection, now: datetime) -> None:
    if Connection.objects.filter(pk=connection.pk).update(disconnected_at=now):
        _record(connection.session, SESSION_DISCONNECTED(connection.id), now)


def _record(session: Session, payload: Payload[Body], now: datetime) -> None:
    record(session.player_stream, payload, actor=session.actor, now=now, subject=session.id)
