"""Stop buttons for all play, a table and a player. A stop needs nobody's approval."""

from typing import Any

from django.db.models import Q
from django.http import HttpRequest
from django.utils import timezone

from games.models import Table
from games.stops.models import Stop
from games.stops.orders import stop_play, stops_in_force
from operators.admin.access import COMPLIANCE, MANAGER, SUPPORT, may, operator_of, staff_of
from operators.admin.buttons import button, panel
from operators.admin.display import actor_name, callout, joined, link, url_of, when
from operators.models import Operator
from wallets.models import Player

STOPPERS = (MANAGER, COMPLIANCE)
_OPTIONS: dict[str, Any] = {"explain": "No new bet is taken from this moment. Open rounds finish.", "danger": True}

Target = Operator | Table | Player | None


def _scope(row: Target) -> dict[str, Any]:
    return {"table": row if isinstance(row, Table) else None, "player": row if isinstance(row, Player) else None}


def _has_no_stop(row: Operator | Table | Player) -> bool:
    return not stops_in_force(row if isinstance(row, Operator) else row.operator).filter(**_scope(row)).exists()


@button(Operator, "Stop all play", roles=STOPPERS, shown=_has_no_stop, **_OPTIONS)
@button(Table, "Stop this table", roles=STOPPERS, shown=_has_no_stop, **_OPTIONS)
@button(Player, "Stop this player", roles=(*STOPPERS, SUPPORT), shown=_has_no_stop, **_OPTIONS)
def stop(request: HttpRequest, row: Target, data: dict[str, Any]) -> str:
    actor = staff_of(request).actor
    stop_play(operator=operator_of(request), **_scope(row), reason=data["reason"], actor=actor, now=timezone.now())
    return "Play is stopped. Open rounds finish."


@button(Table, "Stop all play", roles=STOPPERS, on_list=True, **_OPTIONS)
@button(Stop, "Stop all play", roles=STOPPERS, on_list=True, **_OPTIONS)
def stop_all(request: HttpRequest, _: None, data: dict[str, Any]) -> str:
    return stop(request, None, data)


@panel(Operator, "Play is stopped", order=0)
@panel(Table, "Play is stopped", order=0)
@panel(Player, "Play is stopped", order=0)
def in_force(request: HttpRequest, row: Target) -> str:
    def notice(stop: Stop) -> str:
        words = f"{stop}: stopped by {actor_name(stop.stopped_by)} on {when(stop.stopped_at)}. “{stop.reason}”"
        resume = link(url_of(stop, "resume"), "Resume play") if may(request, STOPPERS) else ""
        return callout(joined([words, resume], " "), "bad")

    stops = stops_in_force(operator_of(request)).filter(Q(**_scope(row)) | Q(table=None, player=None))
    return joined(map(notice, stops.order_by("stopped_at")), "")
