"""What the requests about a table share: who approves them, and how they name what has superseded them."""

from collections.abc import Callable

from core.errors import Refusal
from core.events.kinds import B, EventKind
from games.models import Table
from operators.approvals.deciding import pending_at
from operators.approvals.models import Approval
from operators.approvals.staleness import by_and_when, events_since
from operators.models import Staff

APPROVERS = (Staff.Role.MANAGER, Staff.Role.COMPLIANCE)


def table_of(approval: Approval) -> Table:
    return Table.objects.get(pk=approval.payload["table"])


def pending_requests(table: Table) -> list[Approval]:
    pending = pending_at(table.operator).order_by("requested_at")
    return [each for each in pending if str(table.id) in each.payload.get("tables", [each.payload.get("table")])]


def latest_change(
    approval: Approval, table: Table, kind: EventKind[..., B], what: str, touches: Callable[[B], object] = bool
) -> str:
    """Describes the latest event of this kind since the request whose body `touches` it, or returns ""."""
    for event in events_since(approval, subject=table.id, kind=kind).reverse():
        if touches(kind.read(event)):
            return f"The {what} of {table} were changed {by_and_when(approval, event.actor, event.time)}."
    return ""


def refusal_of(check: Callable[[], object]) -> str:
    """Says why the change would be refused if it were requested now, or returns ""."""
    try:
        check()
    except Refusal as refusal:
        return next(iter(refusal.fields.values()), refusal.detail)
    return ""
