"""Recording what staff do to a player, with their reason."""

from datetime import datetime
from uuid import UUID

from core.events.journal import Journal
from core.events.models import Event
from core.formats import Json
from wallets.models import Player


def record_with_reason(
    player: Player, kind: str, body: Json, *, reason: str, actor: str, now: datetime, subject: UUID | None = None
) -> Event:
    """The player's stream goes whole into their archive, so the private reason is an event in the operator's."""
    journal = Journal(now)
    event = journal.add(player.stream, kind, body, actor=actor, subject=subject)
    if reason:
        given = {"player": str(player.id), "event": kind, "reason": reason}
        journal.add(player.operator.stream, "reason.given", given, actor=actor, subject=player.id)
    journal.write()
    return event
