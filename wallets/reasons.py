"""Recording what staff do to a player, with their reason."""

from datetime import datetime
from uuid import UUID

from core.events.journal import Journal
from core.events.kinds import Body, Payload
from core.events.models import Event
from wallets.event_kinds import REASON_GIVEN
from wallets.models import Player


def record_with_reason(
    player: Player, payload: Payload[Body], *, reason: str, actor: str, now: datetime, subject: UUID | None = None
) -> Event:
    """The player's stream goes whole into their archive, so the private reason is an event in the operator's."""
    journal = Journal(now)
    event = journal.add(player.stream, payload, actor=actor, subject=subject)
    if reason:
        given = REASON_GIVEN(reason, player.id, payload.kind)
        journal.add(player.operator.stream, given, actor=actor, subject=player.id)
    journal.write()
    return event
