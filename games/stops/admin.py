from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils import timezone

from games.stops.models import Stop
from games.stops.orders import resume_play, stops_in_force
from operators.admin.access import COMPLIANCE, EVERYONE, MANAGER, operator_of, staff_of
from operators.admin.base import ScopedAdmin
from operators.admin.buttons import button
from operators.admin.display import actor_name, badge
from operators.admin.menu import Entry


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


@button(Stop, "Resume play", roles=(MANAGER, COMPLIANCE), shown=lambda stop: not stop.resumed_at)
def resume(request: HttpRequest, stop: Stop, data: dict[str, Any]) -> str:
    resume_play(stop=stop, reason=data["reason"], actor=staff_of(request).actor, now=timezone.now())
    return "This stop has ended."
