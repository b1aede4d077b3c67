"""Ordering a stop, ending one, and knowing of them at no cost to play (see `wallets.protection.revisions`)."""

from datetime import datetime
from functools import lru_cache
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from core.errors import Invalid, Refusal
from core.events.journal import SERVER, record
from games.models import Table
from games.stops.models import Stop
from operators.models import Operator
from wallets.models import Player
from wallets.protection.profiles import profile_of
from wallets.protection.revisions import revise_operator, revise_player


@transaction.atomic
def stop_play(
    *,
    operator: Operator,
    table: Table | None = None,
    player: Player | None = None,
    reason: str,
    actor: str,
    now: datetime,
) -> Stop:
    """With neither a table nor a player, all of the operator's play stops."""
    stop = Stop(operator=operator, table=table, player=player, reason=reason, stopped_by=actor, stopped_at=now)
    _revise(stop, reason)
    if stops_in_force(operator).filter(table=table, player=player).exists():
        raise Refusal("already_stopped", f"{stop} is suspended already.")
    stop.save(force_insert=True)
    _record(stop, "play.stopped", reason, actor, now)
    return stop


@transaction.atomic
def resume_play(*, stop: Stop, reason: str, actor: str, now: datetime) -> None:
    """Ending a stop that has ended is harmless."""
    _revise(stop, reason)
    if Stop.objects.filter(pk=stop.pk, resumed_at=None).update(resumed_at=now, resumed_by=actor):
        _record(stop, "play.resumed", reason, actor, now)
    stop.refresh_from_db()


def stop_for_failed_integrity(*, reason: str, now: datetime) -> list[Stop]:
    """Stop each operator whose profile asks for it, and that is not stopped already. Only staff resume."""
    stops = []
    for operator in Operator.objects.order_by("id"):
        if profile_of(operator).stops_on_failed_integrity:
            try:
                stops.append(stop_play(operator=operator, reason=reason[:500], actor=SERVER, now=now))
            except Refusal as refusal:
                if refusal.code != "already_stopped":
                    raise
    return stops


def stops_in_force(operator: Operator) -> QuerySet[Stop]:
    return operator.stops.filter(resumed_at=None)


def is_stopped(table: Table, player: Player | None = None) -> bool:
    """As of the moments when `table`, its operator and `player` were read. A retired table takes no bet either."""
    operator = table.operator
    if table.retired_at:
        return True
    if operator.revision and _stopped_tables(operator.id, operator.revision) & {None, table.id}:
        return True
    return bool(player and player.protection and _is_player_stopped(player.id, player.protection))


@lru_cache(maxsize=4096)
def _stopped_tables(operator_id: UUID, revision: UUID) -> frozenset[UUID | None]:
    """None stands for all of them."""
    stops = Stop.objects.filter(operator_id=operator_id, player=None, resumed_at=None)
    return frozenset(stops.values_list("table_id", flat=True))


@lru_cache(maxsize=16_384)
def _is_player_stopped(player_id: UUID, revision: UUID) -> bool:
    return Stop.objects.filter(player_id=player_id, resumed_at=None).exists()


def _revise(stop: Stop, reason: str) -> None:
    if not reason.strip():
        raise Invalid({"reason": "Say why."})
    if stop.player:
        revise_player(stop.player)
    revise_operator(stop.operator)  # for a player's stop too: it is what tells the push streams


def _record(stop: Stop, kind: str, reason: str, actor: str, now: datetime) -> None:
    body = {
        "stop": str(stop.id),
        "table": str(stop.table_id) if stop.table_id else None,
        "player": str(stop.player_id) if stop.player_id else None,
        "reason": reason,
    }
    subject = stop.table_id or stop.player_id or stop.operator_id
    record(stop.operator.stream, kind, body, actor=actor, now=now, subject=subject)
