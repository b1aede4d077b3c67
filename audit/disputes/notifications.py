"""The webhook message for a ruling. It describes that ruling, even if the dispute has been reopened since."""

from msgspec import to_builtins

from audit.disputes.models import Dispute, outcome_in
from audit.event_kinds import DISPUTE_DECIDED, DisputeDecided
from core.events.models import Event
from core.formats import Json
from operators.webhooks.kinds import notification


@notification(DISPUTE_DECIDED)
def decided(events: list[Event]) -> dict[int, Json]:
    disputes = Dispute.objects.select_related("player").in_bulk([event.subject for event in events])
    return {event.id: _ruling(disputes[event.subject], DISPUTE_DECIDED.read(event)) for event in events}


def _ruling(dispute: Dispute, body: DisputeDecided) -> Json:
    return {
        "dispute": str(dispute.id),
        "number": dispute.number,
        "player_id": dispute.player.external_id,
        "reference": dispute.reference or None,
        "status": body.status,
        "outcome": outcome_in(to_builtins(body)).value,
        "adjustments": to_builtins(body.adjustments),
    }
