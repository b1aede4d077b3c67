"""Who is at the tables, and each player's past sessions."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils import timezone

from games.models import Bet, Session
from games.play.sessions import close_session
from operators.admin.access import COMPLIANCE, EVERYONE, MANAGER, SUPPORT, staff_of
from operators.admin.base import ScopedAdmin
from operators.admin.buttons import button, panel
from operators.admin.display import badge, code, facts, grid, link, list_url, when
from operators.admin.forms import OfficeForm
from operators.admin.menu import Entry
from wallets.admin.players import RECENT, named_player
from wallets.models import Player


def _state(session: Session) -> str:
    return badge(session.get_end_display()) if session.closed_at else badge("Open", "good")


@admin.register(Session)
class SessionAdmin(ScopedAdmin[Session]):
    roles = EVERYONE
    menu = Entry("Floor", "chair", order=20)
    list_display = ("opened", "player", "table", "currency", "state")
    list_filter = ("table",)
    list_select_related = ("player", "table")
    lookups = ("player",)
    fields = (*list_display, "closed", "language", "reference", "played", "session_id")
    ordering = ("-opened_at",)
    search_fields = ("id__exact", "reference__exact")
    search_help_text = "Open now. For past ones, a player id or reference"

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        """Unless a player is named, only open sessions: an index of all of them by time would slow every bet."""
        if player := named_player(request, search_term):
            return queryset.filter(player=player), False
        if not search_term.strip() and "player" not in request.GET:
            return queryset.filter(closed_at=None), False
        return super().get_search_results(request, queryset, search_term)

    def title_of(self, session: Session) -> str:
        return f"{session.player} at {session.table}"

    def opened(self, session: Session) -> str:
        return when(session.opened_at)

    def closed(self, session: Session) -> str:
        return when(session.closed_at)

    @admin.display(description="Status")
    def state(self, session: Session) -> str:
        return _state(session)

    def played(self, session: Session) -> str:
        return link(list_url(Bet, session=session.id), "See the bets")

    def session_id(self, session: Session) -> str:
        return code(session.id)


@panel(Session, "Connections")
def connections(request: HttpRequest, session: Session) -> str:
    rows = [
        (when(each.connected_at), when(each.disconnected_at), each.device)
        for each in session.connections.order_by("-connected_at")[:100]
    ]
    return grid(("Connected", "Disconnected", "Device"), rows)


@panel(Player, "Sessions", order=45)
def recent_sessions(request: HttpRequest, player: Player) -> str:
    rows = [
        (link(each, when(each.opened_at)), each.table, when(each.closed_at), _state(each))
        for each in player.sessions.select_related("table").order_by("-opened_at")[: RECENT // 2]
    ]
    more = list_url(Session, player=player.pk)
    return grid(("Opened", "Table", "Closed", "Status"), rows, empty="No session yet.", more=more)


@panel(Session, "Launch", order=20)
def launch_details(request: HttpRequest, session: Session) -> str:
    details = {
        "IP address": session.ip,
        "Country": session.country,
        "Regulator's session id": session.regulator_session_id,
        "Regulator's ticket id": session.regulator_ticket_id,
    }
    given = [(label, value) for label, value in details.items() if value]
    return facts(given) if given else ""


@button(
    Session,
    "Close the session",
    roles=(MANAGER, COMPLIANCE, SUPPORT),
    form=OfficeForm,
    shown=lambda session: not session.closed_at,
    explain="The server finishes its open hands. The player can open another, unless you suspend or exclude them.",
    danger=True,
)
def close(request: HttpRequest, session: Session, data: dict[str, Any]) -> str:
    close_session(session, end=Session.End.OPERATOR, actor=staff_of(request).actor, now=timezone.now())
    return "The session is closed."
