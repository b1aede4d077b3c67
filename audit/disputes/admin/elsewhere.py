"""Cases on other pages: the home page, a player's, a round's and an approval's."""

from collections.abc import Iterable

from django.http import HttpRequest
from django.utils import timezone

from audit.disputes.admin.cases import due_date_of, open_cases, state_of
from audit.disputes.admin.finder import finder_url
from audit.disputes.admin.panels import words_of
from audit.disputes.models import Dispute, Note
from audit.disputes.rulings import REMEDY
from audit.reports.admin.tiles import Tile, tile
from games.models import Round
from operators.admin.buttons import panel
from operators.admin.display import Tone, grid, joined, link, list_url, when
from operators.approvals.models import Approval
from wallets.models import Player


@tile(order=30)
def disputes(request: HttpRequest) -> Tile:
    count, overdue = open_cases(request).count(), open_cases(request).filter(due_on__lt=timezone.localdate()).count()
    tone: Tone = "bad" if overdue else "warning" if count else "good"
    url = list_url(Dispute, status__exact=Dispute.Status.OPEN)
    return Tile("Open disputes", count, url, tone, f"{overdue} overdue" if overdue else "")


@panel(Player, "Disputes", order=70)
def of_player(request: HttpRequest, player: Player) -> str:
    return _cases(player.disputes.order_by("-number"), finder_url(player=player.external_id))


@panel(Round, "Disputes", order=60)
def of_round(request: HttpRequest, round: Round) -> str:
    return _cases(round.disputes.order_by("-number"), finder_url(round=round.id))


@panel(Approval, "What the player will be told", order=60)
def of_approval(request: HttpRequest, approval: Approval) -> str:
    return words_of(Note.objects.get(pk=approval.payload["ruling"])) if approval.kind == REMEDY.name else ""


def _cases(cases: Iterable[Dispute], finder: str) -> str:
    rows = [(link(each), link(each.player), state_of(each), when(each.opened_at), due_date_of(each)) for each in cases]
    return joined(
        [grid(("Case", "Player", "State", "Opened", "Due"), rows), link(finder, "Start from a complaint")], ""
    )
