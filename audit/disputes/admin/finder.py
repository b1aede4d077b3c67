"""From a complaint to its rounds, and from those to a case."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html

from audit.disputes.admin.bets import marks_of, result_of
from audit.disputes.admin.cases import open_cases
from audit.disputes.admin.stepper import replay_url
from audit.disputes.cases import HANDLERS
from audit.disputes.finding import search
from audit.disputes.finding.moments import Window, read_moment
from audit.disputes.models import Dispute
from games.models import Bet
from operators.admin.access import EVERYONE, may, operator_of
from operators.admin.display import badge, grid, link, list_url, when
from operators.admin.forms import OfficeForm
from operators.admin.menu import Entry
from operators.admin.pages import page, show
from wallets.admin.money import money
from wallets.models import Player

TITLE = "Find a round"
AMOUNT_ALONE = timedelta(days=30)  # how far back it is sought, with no player and no time


@contextmanager
def _as_fault() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise forms.ValidationError(str(error)) from None


class ComplaintForm(OfficeForm):
    player = forms.CharField(required=False, max_length=254, help_text="Their id, email or name.")
    when = forms.CharField(required=False, max_length=100, help_text="In words: last night around eleven.")
    amount = forms.CharField(required=False, max_length=40, help_text="Bet, won or lost.")
    round = forms.CharField(label="Round id", required=False, max_length=300, help_text="Or its start, or a link.")
    written = forms.DateField(label="Complaint written on", required=False, help_text="“Yesterday” counts from it.")

    def clean_player(self) -> list[Player]:
        words = self.cleaned_data["player"]
        with _as_fault():
            return search.players_called(operator_of(self.request), words) if words else []

    def clean_amount(self) -> dict[str, int] | None:
        text = self.cleaned_data["amount"]
        with _as_fault():
            return search.read_amount(text, operator_of(self.request).currencies) if text else None

    def clean_round(self) -> tuple[UUID, UUID] | None:
        with _as_fault():
            return search.read_id(self.cleaned_data["round"]) if self.cleaned_data["round"] else None

    def clean_written(self) -> date:
        written: date = self.cleaned_data["written"] or timezone.localdate()
        if not date(2000, 1, 1) <= written <= timezone.localdate():
            raise forms.ValidationError("Must be between the year 2000 and today.")
        return written

    def clean(self) -> dict[str, Any]:
        data, zone = self.cleaned_data, timezone.get_current_timezone()
        if self.errors:
            return data
        if not any(data[name] for name in ("player", "when", "amount", "round")):
            raise forms.ValidationError("Give at least one of these: a player, a time, an amount or a round id.")
        if not (data["when"] or data["player"] or data["round"]):
            now = timezone.now()
            return data | {"when": [Window(now - AMOUNT_ALONE, now + timedelta(minutes=1), now)]}
        try:
            return data | {"when": read_moment(data["when"], today=data["written"], zone=zone) if data["when"] else []}
        except ValueError as error:
            raise forms.ValidationError({"when": str(error)}) from None


def finder_url(**fields: object) -> str:
    return f"{reverse('admin:find_round')}?{urlencode(fields)}#found"


def case_named(request: HttpRequest, number: str) -> Dispute | None:
    """The open case that rounds are being found for."""
    return open_cases(request).filter(number=number).first() if number.isdecimal() and len(number) < 10 else None


@page("complaints/", name="find_round", title=TITLE, roles=EVERYONE, menu=Entry("Compliance", "search", order=1))
def find_round(request: HttpRequest) -> HttpResponse:
    is_asked = any(name in request.GET for name in ComplaintForm.base_fields)
    form = ComplaintForm(request.GET if is_asked else None, request=request, initial={"written": timezone.localdate()})
    context = _results(request, form.cleaned_data) if form.is_valid() else {}
    context |= {"case": case_named(request, request.GET.get("case", "")), "may_open": may(request, HANDLERS)}
    trail = [("Disputes", list_url(Dispute))]
    return show(request, "disputes/finder.html", title=TITLE, trail=trail, form=form, **context)


def _results(request: HttpRequest, data: dict[str, Any]) -> dict[str, Any]:
    operator, players, windows = operator_of(request), data["player"], data["when"]
    bets = search.matching_bets(operator=operator, players=players, ids=data["round"], amounts=data["amount"])
    found, has_more = search.within(bets, windows)
    near: list[Bet] = []
    if not found and windows and (players or data["round"]):
        near = search.nearest(bets, windows[-1].middle)
    return {
        "windows": [f"{_moment(each.start)} to {_moment(each.end)}" for each in windows],
        "count": len(found),
        "has_more": has_more,
        "are_near": bool(near),
        "bets": _list(found or near, may_pick=may(request, HANDLERS)),
        "player": players[0] if len(players) == 1 else None,
        "is_one_player": len({bet.player_id for bet in found or near}) == 1,
    }


def _list(bets: Sequence[Bet], *, may_pick: bool) -> str:
    cases = Dispute.rounds.through.objects.filter(round__in=[bet.round_id for bet in bets]).select_related("dispute")
    in_case = {(each.round_id, each.dispute.player_id): each.dispute for each in cases}

    def row(bet: Bet) -> tuple[object, ...]:
        case = in_case.get((bet.round_id, bet.player_id))
        marks = marks_of(bet, *([link(case, badge(case, "info"))] if case else []))
        time = _pick(bet, is_picked=len(bets) == 1) if may_pick else when(bet.round_opened_at)
        replay = link(replay_url(bet.round, bet.player), "Replay")
        return time, link(bet.player), bet.table, money(bet.amount, bet.currency), result_of(bet), marks, replay

    return grid(("Round", "Player", "Table", "Bet", "Result", "Look at", ""), map(row, bets))


def _pick(bet: Bet, *, is_picked: bool) -> str:
    box = '<label class="desk-pick"><input type="checkbox" name="bets" value="{}"{}> {}</label>'
    return format_html(box, bet.id, " checked" if is_picked else "", when(bet.round_opened_at))


def _moment(moment: datetime) -> str:
    return date_format(timezone.localtime(moment), "D j M Y, H:i")
