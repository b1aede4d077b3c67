"""Suspensions of all play, a table or a player: their list, buttons and notices. They need nobody's approval."""

from typing import Any

from django.contrib import admin
from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest

from games.admin.limits import in_use
from games.models import Table
from games.suspensions.models import Suspension
from games.suspensions.suspending import active_suspensions, resume_play, suspend_play
from operators.admin.access import COMPLIANCE, EVERYONE, MANAGER, SUPPORT, by_staff, may, operator_of
from operators.admin.base import ScopedAdmin, column
from operators.admin.buttons import button, panel
from operators.admin.display import actor_name, badge, callout, joined, link, stacked, url_of, when
from operators.admin.forms import ReasonForm
from operators.admin.menu import Entry
from operators.models import Operator
from wallets.admin.players import mark_players
from wallets.models import Player

SUSPENSION_ROLES = (MANAGER, COMPLIANCE)

Target = Operator | Table | Player | None


@admin.register(Suspension)
class SuspensionAdmin(ScopedAdmin[Suspension]):
    roles = EVERYONE
    menu = Entry(
        "Floor", "front_hand", order=60, badge=lambda request: active_suspensions(operator_of(request)).count()
    )
    list_display = ("what", "status", "reason", "suspended_at", "by", "resumed_at")
    list_select_related = ("operator", "table", "player")
    fields = ("status", "table", "player", "reason", "suspended_at", "by", "resumed_at", "ended_by")
    ordering = ("-suspended_at",)

    what = column("What", str)
    by = column("Suspended by", actor_name, "suspended_by")
    ended_by = column("Resumed by", actor_name, "resumed_by")

    def status(self, suspension: Suspension) -> str:
        return badge("Ended") if suspension.resumed_at else badge("In force", "bad")


mark_players("Suspended", "bad", Exists(Suspension.objects.filter(player=OuterRef("pk"), resumed_at=None)))


class ResumeForm(ReasonForm):
    def prepare(self) -> None:
        self.submit_label = _resume_label(self.row)

    def introduction(self) -> str:
        return callout(_in_words(self.row), "bad")


@button(Suspension, "Resume play", roles=SUSPENSION_ROLES, form=ResumeForm, shown=lambda each: not each.resumed_at)
def resume(request: HttpRequest, suspension: Suspension, data: dict[str, Any]) -> str:
    resume_play(suspension=suspension, **data, **by_staff(request))
    if wider := active_suspensions(suspension.operator).filter(table=None, player=None).first():
        return f"This suspension has ended. {wider} is still suspended."
    return f"{suspension} is no longer suspended."


def _scope(row: Target) -> dict[str, Any]:
    return {"table": row if isinstance(row, Table) else None, "player": row if isinstance(row, Player) else None}


def _may_suspend(row: Operator | Table | Player) -> bool:
    if isinstance(row, Table) and not in_use(row):
        return False
    return not active_suspensions(row if isinstance(row, Operator) else row.operator).filter(**_scope(row)).exists()


class SuspendForm(ReasonForm):
    def introduction(self) -> str:
        return callout(
            f"{Suspension(operator=operator_of(self.request), **_scope(self.row))} will be suspended.", "warning"
        )


_OPTIONS: dict[str, Any] = {
    "form": SuspendForm,
    "explain": "No new bet is taken from this moment. Open rounds finish.",
    "danger": True,
}


@button(Table, "Suspend all play", slug="suspend-all", roles=SUSPENSION_ROLES, on_list=True, **_OPTIONS)
@button(Suspension, "Suspend all play", slug="suspend-all", roles=SUSPENSION_ROLES, on_list=True, **_OPTIONS)
@button(Operator, "Suspend all play", roles=SUSPENSION_ROLES, shown=_may_suspend, **_OPTIONS)
@button(Table, "Suspend this table", roles=SUSPENSION_ROLES, shown=_may_suspend, **_OPTIONS)
@button(Player, "Suspend this player", roles=(*SUSPENSION_ROLES, SUPPORT), shown=_may_suspend, **_OPTIONS)
def suspend(request: HttpRequest, row: Target, data: dict[str, Any]) -> str:
    made = suspend_play(operator=operator_of(request), **_scope(row), **data, **by_staff(request))
    return f"{made} is suspended. Open rounds finish."


@panel(Operator, "Play is suspended", order=0)
@panel(Table, "Play is suspended", order=0)
@panel(Player, "Play is suspended", order=0)
def suspensions(request: HttpRequest, row: Target) -> str:
    """Shows the suspensions of the row and of all play. A page offers to resume only its own row's play."""

    def notice(suspension: Suspension) -> str:
        is_own = _scope(row) == {"table": suspension.table, "player": suspension.player}
        resume = link(url_of(suspension, "resume"), _resume_label(suspension))
        action = resume if is_own and may(request, SUSPENSION_ROLES) else link(suspension, "Details")
        return callout(joined([_in_words(suspension), action], " "), "bad")

    active = active_suspensions(operator_of(request)).filter(Q(**_scope(row)) | Q(table=None, player=None))
    return stacked(*map(notice, active.order_by("suspended_at")))


def _in_words(suspension: Suspension) -> str:
    who, since = actor_name(suspension.suspended_by), when(suspension.suspended_at)
    return f"{suspension} was suspended by {who} on {since}: “{suspension.reason}”"


def _resume_label(suspension: Suspension) -> str:
    return "Resume this table" if suspension.table else "Resume this player" if suspension.player else "Resume all play"
