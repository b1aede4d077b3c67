"""The webhook message for a ruling. It describes that ruling, even if the dispute has been reopened since."""

from audit.disputes.models import Dispute, outcome_in
from core.events.models import Event
from core.formats import Json
from operators.webhooks.kinds import notification


@notification("dispute.decided")
def decided(events: list[Event]) -> dict[int, Json]:
    disputes = Dispute.objects.select_related("player").in_bulk([event.subject for event in events])
    return {event.id: _ruling(disputes[event.subject], event.body) for event in events}


def _ruling(dispute: Dispute, body: Json) -> Json:
    return {
        "dispute": str(dispute.id),
        "number": dispute.number,
        "player_id": dispute.player.external_id,
        "reference": dispute.reference or None,
        "status": body["status"],
        "outcome": outcome_in(body).value,
        "adjustments": body["adjustments"],
    }
