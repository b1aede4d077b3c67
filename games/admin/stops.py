"""Suspensions of all play, a table or a player: their list, buttons and notices. They need nobody's approval."""

from typing import Any

from django.contrib import admin
from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest
from django.utils import timezone

from games.admin.limits import in_use
from games.models import Table
from games.stops.models import Stop
from games.stops.orders import resume_play, stop_play, stops_in_force
from operators.admin.access import COMPLIANCE, EVERYONE, MANAGER, SUPPORT, may, operator_of, staff_of
from operators.admin.base import ScopedAdmin
from operators.admin.buttons import button, panel
from operators.admin.display import actor_name, badge, callout, joined, link, url_of, when
from operators.admin.forms import ReasonForm
from operators.admin.menu import Entry
from operators.models import Operator
from wallets.admin.players import mark_players
from wallets.models import Player

STOPPERS = (MANAGER, COMPLIANCE)

Target = Operator | Table | Player | None


@admin.register(Stop)
class StopAdmin(ScopedAdmin[Stop]):
    roles = EVERYONE
    menu = Entry(
        "Floor",
        "front_hand",
        title="Suspensions",
        order=60,
        badge=lambda request: stops_in_force(operator_of(request)).count(),
    )
    list_display = ("what", "state", "reason", "since", "by", "resumed_at")
    list_select_related = ("operator", "table", "player")
    fields = ("state", "table", "player", "reason", "since", "by", "resumed_at", "ended_by")
    ordering = ("-stopped_at",)

    def what(self, stop: Stop) -> str:
        return str(stop)

    @admin.display(description="Status")
    def state(self, stop: Stop) -> str:
        return badge("Ended") if stop.resumed_at else badge("In force", "bad")

    @admin.display(description="Suspended")
    def since(self, stop: Stop) -> str:
        return when(stop.stopped_at)

    @admin.display(description="Suspended by")
    def by(self, stop: Stop) -> str:
        return actor_name(stop.stopped_by)

    @admin.display(description="Resumed by")
    def ended_by(self, stop: Stop) -> str:
        return actor_name(stop.resumed_by)


mark_players("Suspended", "bad", Exists(Stop.objects.filter(player=OuterRef("pk"), resumed_at=None)))


class ResumeForm(ReasonForm):
    def prepare(self) -> None:
        self.submit_label = _resume_label(self.row)

    def introduction(self) -> str:
        return callout(_in_words(self.row), "bad")


@button(Stop, "Resume play", roles=STOPPERS, form=ResumeForm, shown=lambda stop: not stop.resumed_at)
def resume(request: HttpRequest, stop: Stop, data: dict[str, Any]) -> str:
    resume_play(stop=stop, reason=data["reason"], actor=staff_of(request).actor, now=timezone.now())
    if wider := stops_in_force(stop.operator).filter(table=None, player=None).first():
        return f"This suspension has ended. {wider} is still suspended."
    return f"{stop} is no longer suspended."


def _scope(row: Target) -> dict[str, Any]:
    return {"table": row if isinstance(row, Table) else None, "player": row if isinstance(row, Player) else None}


def _has_no_stop(row: Operator | Table | Player) -> bool:
    return not stops_in_force(row if isinstance(row, Operator) else row.operator).filter(**_scope(row)).exists()


class SuspendForm(ReasonForm):
    def introduction(self) -> str:
        return callout(f"{Stop(operator=operator_of(self.request), **_scope(self.row))} will be suspended.", "warning")


_OPTIONS: dict[str, Any] = {
    "form": SuspendForm,
    "explain": "No new bet is taken from this moment. Open rounds finish.",
    "danger": True,
}


@button(Operator, "Suspend all play", roles=STOPPERS, shown=_has_no_stop, **_OPTIONS)
@button(
    Table, "Suspend this table", roles=STOPPERS, shown=lambda table: in_use(table) and _has_no_stop(table), **_OPTIONS
)
@button(Player, "Suspend this player", roles=(*STOPPERS, SUPPORT), shown=_has_no_stop, **_OPTIONS)
def stop(request: HttpRequest, row: Target, data: dict[str, Any]) -> str:
    actor = staff_of(request).actor
    made = stop_play(
        operator=operator_of(request), **_scope(row), reason=data["reason"], actor=actor, now=timezone.now()
    )
    return f"{made} is suspended. Open rounds finish."


@button(Table, "Suspend all play", roles=STOPPERS, on_list=True, **_OPTIONS)
@button(Stop, "Suspend all play", roles=STOPPERS, on_list=True, **_OPTIONS)
def stop_all(request: HttpRequest, _: None, data: dict[str, Any]) -> str:
    return stop(request, None, data)


@panel(Operator, "Play is suspended", order=0)
@panel(Table, "Play is suspended", order=0)
@panel(Player, "Play is suspended", order=0)
def suspensions(request: HttpRequest, row: Target) -> str:
    """Those in force for the row, or with None, of all play. A page offers to resume only its own row's play."""

    def notice(stop: Stop) -> str:
        is_own = _scope(row) == {"table": stop.table, "player": stop.player}
        if is_own and may(request, STOPPERS):
            return callout(joined([_in_words(stop), link(url_of(stop, "resume"), _resume_label(stop))], " "), "bad")
        return callout(joined([_in_words(stop), link(stop, "Details")], " "), "bad")

    stops = stops_in_force(operator_of(request)).filter(Q(**_scope(row)) | Q(table=None, player=None))
    return joined(map(notice, stops.order_by("stopped_at")), "")


def _in_words(stop: Stop) -> str:
    return f"{stop} was suspended by {actor_name(stop.stopped_by)} on {when(stop.stopped_at)}: “{stop.reason}”"


def _resume_label(stop: Stop) -> str:
    return "Resume this table" if stop.table else "Resume this player" if stop.player else "Resume all play"
