from typing import Any

from django.http import HttpRequest
from django.utils import timezone

from games.models import Session
from games.play.sessions import close_session
from operators.admin.access import COMPLIANCE, MANAGER, SUPPORT, staff_of
from operators.admin.buttons import button, panel
from operators.admin.display import facts
from operators.admin.forms import OfficeForm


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
    explain="The server finishes its open hands. The player can open another, unless you stop or exclude them.",
    danger=True,
)
def close(request: HttpRequest, session: Session, data: dict[str, Any]) -> str:
    close_session(session, end=Session.End.OPERATOR, actor=staff_of(request).actor, now=timezone.now())
    return "The session is closed."
