"""A change of the seats that one player may take. If it raises the maximum exposure, it needs a second person."""

from datetime import datetime

from django.db import transaction

from core.errors import Refusal
from core.locking import lock
from games.event_kinds import TABLE_CHANGED
from games.models import Table
from games.tables.changes import change_settings, require_in_use
from games.tables.config import config_of
from games.tables.conflicts import APPROVERS, latest_change, refusal_of, table_of
from games.tables.exposure import exposure_changes
from operators.admin.display import url_of
from operators.approvals.deciding import Change, request_approval
from operators.approvals.kinds import Kind, register
from operators.approvals.models import Approval


def seat_changes(table: Table, seats: int) -> list[Change]:
    """Lists what the new number would change. Refuses a number that the table cannot take."""
    require_in_use(table)
    if seats == table.seats_per_player:
        raise Refusal("seats_unchanged", "This is the number that the table has now.", field="seats")
    exposure = exposure_changes(table, rules=config_of(table).rules, seats_per_player=seats)
    return [Change("Seats per player", str(table.seats_per_player), str(seats)), *exposure]


def raises_exposure(table: Table, seats: int) -> bool:
    config = config_of(table)
    return bool(config.limits) and min(seats, config.rules.seats) > table.seats_per_player


@transaction.atomic
def propose_seats(*, table: Table, seats: int, reason: str, actor: str, now: datetime) -> Approval | None:
    """Makes the change and returns None or, if it raises the exposure, returns a request."""
    changes = seat_changes(lock(table), seats)
    if not raises_exposure(table, seats):
        change_settings(table=table, settings={"seats_per_player": seats}, reason=reason, actor=actor, now=now)
        return None
    return request_approval(
        kind=SEATS,
        operator=table.operator,
        title=f"Allow {seats} seats per player at {table}",
        changes=changes,
        payload={"table": str(table.id), "seats": seats},
        reason=reason,
        link=url_of(table),
        actor=actor,
        now=now,
    )


def _review(approval: Approval, now: datetime) -> list[Change]:
    return seat_changes(table_of(approval), approval.payload["seats"])


def _conflict(approval: Approval, now: datetime) -> str:
    table = lock(table_of(approval))
    changed = latest_change(
        approval, table, TABLE_CHANGED, "seats per player", lambda body: "seats_per_player" in body.new
    )
    return changed or refusal_of(lambda: _review(approval, now))


def _apply(approval: Approval, now: datetime) -> None:
    settings = {"seats_per_player": approval.payload["seats"]}
    change_settings(
        table=table_of(approval), settings=settings, reason=approval.reason, actor=approval.requested_by, now=now
    )


SEATS = register(Kind(name="seats", approvers=APPROVERS, apply=_apply, conflict=_conflict, review=_review))
