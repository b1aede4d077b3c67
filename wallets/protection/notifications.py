"""The webhook notifications about limits and exclusions."""

from core.events.models import Event
from core.formats import Json
from operators.webhooks.kinds import notification
from wallets.event_kinds import EXCLUSION_SET, LIMIT_REACHED
from wallets.models import Player

_PRIVATE = ("reason",)  # written by staff, for the audit log


@notification(LIMIT_REACHED)
@notification(EXCLUSION_SET)
def describe(events: list[Event]) -> dict[int, Json]:
    found = Player.objects.filter(pk__in=[event.stream_id.removeprefix("player/") for event in events])
    players = {player.stream.name: player.external_id for player in found}
    return {
        event.id: {"player_id": players[event.stream_id]}
        | {name: value for name, value in event.body.items() if name not in _PRIVATE}
        for event in events
    }
