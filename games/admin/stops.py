"""Stops of all play, a table or a player: their list and their buttons. A stop needs nobody's approval."""

from typing import Any

from django.contrib import admin
from django.db.models import Q
from django.http import HttpRequest
from django.utils import timezone

from games.models import Table
from games.stops.models import Stop
from games.stops.orders import resume_play, stop_play, stops_in_force
from operators.admin.access import COMPLIANCE, EVERYONE, MANAGER, SUPPORT, may, operator_of, staff_of
from operators.admin.base import ScopedAdmin
from operators.admin.buttons import button, panel
from operators.admin.display import actor_name, badge, callout, joined, link, url_of, when
from operators.admin.menu import Entry
from operators.models import Operator
from wallets.models import Player

STOPPERS = (MANAGER, COMPLIANCE)
_OPTIONS: dict[str, Any] = {"explain": "No new bet is taken from this moment. Open rounds finish.", "danger": True}

Target = Operator | Table | Player | None


@admin.register(Stop)
class StopAdmin(ScopedAdmin[Stop]):
    roles = EVERYONE
    menu = Entry("Floor", "front_hand", order=60, badge=lambda request: stops_in_force(operator_of(request)).count())
    list_display = ("what", "state", "reason", "stopped_at", "by", "resumed_at")
    list_select_related = ("table", "player")
    fields = ("state", "table", "player", "reason", "stopped_at", "by", "resumed_at", "ended_by")
    ordering = ("-stopped_at",)

    def what(self, stop: Stop) -> str:
        return str(stop)

    def state(self, stop: Stop) -> str:
        return badge("Ended") if stop.resumed_at else badge("In force", "bad")

    @admin.display(description="Stopped by")
    def by(self, stop: Stop) -> str:
        return actor_name(stop.stopped_by)

    @admin.display(description="Resumed by")
    def ended_by(self, stop: Stop) -> str:
        return actor_name(stop.resumed_by)


@button(Stop, "Resume play", roles=STOPPERS, shown=lambda stop: not stop.resumed_at)
def resume(request: HttpRequest, stop: Stop, data: dict[str, Any]) -> str:
    resume_play(stop=stop, reason=data["reason"], actor=staff_of(request).actor, now=timezone.now())
    return "This stop has ended."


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
