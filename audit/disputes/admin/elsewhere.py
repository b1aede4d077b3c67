"""Disputes on other pages: the home page, and the pages of a player, a round, an adjustment and an approval."""

from collections.abc import Iterable

from django.http import HttpRequest
from django.utils import timezone

from audit.disputes.admin.disputes import due_date_of, open_disputes, outcome_of, received_date_of, status_badge
from audit.disputes.admin.finder import finder_url
from audit.disputes.admin.panels import note_html
from audit.disputes.models import Dispute, Note
from audit.disputes.rulings import REMEDY
from audit.reports.admin.tiles import Tile, tile
from games.models import Round
from operators.admin.buttons import panel
from operators.admin.display import Tone, grid, link, list_url, stacked
from operators.approvals.models import Approval
from wallets.models import Adjustment, Player


@tile(order=30)
def disputes(request: HttpRequest) -> Tile:
    undecided = open_disputes(request)
    count, overdue = undecided.count(), undecided.filter(due_on__lt=timezone.localdate()).count()
    tone: Tone = "bad" if overdue else "warning" if count else "good"
    url = list_url(Dispute, status__exact=Dispute.Status.OPEN)
    return Tile("Open disputes", count, url, tone, f"{overdue} overdue" if overdue else "")


@panel(Player, "Disputes", order=70)
def of_player(request: HttpRequest, player: Player) -> str:
    return _with_finder(player.disputes.order_by("-number"), finder_url(player=player.external_id))


@panel(Round, "Disputes", order=60)
def of_round(request: HttpRequest, round: Round) -> str:
    return _with_finder(round.disputes.order_by("-number"), finder_url(round=round.id))


@panel(Adjustment, "Dispute")
def of_adjustment(request: HttpRequest, adjustment: Adjustment) -> str:
    return _listed(adjustment.disputes.all())


@panel(Approval, "What the player will be told", order=60)
def of_approval(request: HttpRequest, approval: Approval) -> str:
    return note_html(Note.objects.get(pk=approval.payload["ruling"])) if approval.kind == REMEDY.name else ""


def _with_finder(disputes: Iterable[Dispute], finder: str) -> str:
    return stacked(_listed(disputes), link(finder, "Start from a complaint"))


def _listed(disputes: Iterable[Dispute]) -> str:
    rows = [
        (link(each), link(each.player), status_badge(each), outcome_of(each), received_date_of(each), due_date_of(each))
        for each in disputes
    ]
    return grid(("Dispute", "Player", "Status", "Outcome", "Complaint received", "Due"), rows)
