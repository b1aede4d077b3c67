"""The page that finds the rounds which a complaint is about."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html
from unfold.widgets import UnfoldAdminTextInputWidget

from audit.disputes import search
from audit.disputes.admin.bets import marks_of, results_of
from audit.disputes.admin.disputes import open_disputes
from audit.disputes.admin.stepper import replay_url
from audit.disputes.handling import HANDLERS
from audit.disputes.models import Dispute
from audit.reports.days import EARLIEST, LATEST
from games.models import Bet
from operators.admin.access import EVERYONE, may, operator_of
from operators.admin.display import badge, callout, grid, link, list_url, stacked, when
from operators.admin.forms import OfficeForm
from operators.admin.menu import Entry
from operators.admin.pages import page, show
from wallets.admin.money import money
from wallets.models import Player
from wallets.players import search_players

TITLE = "Find a round"
AMOUNT_ALONE = timedelta(days=30)  # how far back a search by amount alone looks
MINUTE = timedelta(minutes=1)
MAX_PLAYERS_OFFERED = 20


@contextmanager
def _as_validation_error() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise forms.ValidationError(str(error)) from None


def _day(label: str) -> forms.DateField:
    bounds = [MinValueValidator(EARLIEST), MaxValueValidator(LATEST)]
    return forms.DateField(label=label, required=False, validators=bounds)


def _time(label: str, help_text: str) -> forms.TimeField:
    widget = UnfoldAdminTextInputWidget(attrs={"type": "time"})
    return forms.TimeField(label=label, required=False, help_text=help_text, widget=widget)


def _instants(day: date, clock: time) -> list[datetime]:
    """Returns both instants that a local time can mean. They differ on a night when the clocks change."""
    local = datetime.combine(day, clock, timezone.get_current_timezone())
    return [local.replace(fold=fold).astimezone(UTC) for fold in (0, 1)]


class ComplaintForm(OfficeForm):
    player = forms.CharField(required=False, max_length=254, help_text="Their id, email or name.")
    amount = forms.CharField(required=False, max_length=40, help_text="Bet, won or lost.")
    round = forms.CharField(label="Round id", required=False, max_length=300, help_text="Or its start, or a link.")
    from_day = _day("From day")
    from_time = _time("From time", "Or the start of that day.")
    until_day = _day("Until day")
    until_time = _time("Until time", "Or the end of that day.")

    def clean_player(self) -> QuerySet[Player] | None:
        if not (term := self.cleaned_data["player"]):
            return None
        if not (players := search_players(operator_of(self.request), term)).exists():
            raise forms.ValidationError(f"No player has “{term}” as their id, email or name.")
        return players

    def clean_amount(self) -> dict[str, int] | None:
        text = self.cleaned_data["amount"]
        with _as_validation_error():
            return search.read_amount(text, operator_of(self.request).currencies) if text else None

    def clean_round(self) -> tuple[UUID, UUID] | None:
        with _as_validation_error():
            return search.read_id(self.cleaned_data["round"]) if self.cleaned_data["round"] else None

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if self.errors:
            return data
        start, end = self._period()
        if data["player"] is None and not (start or end or data["round"]):
            if not data["amount"]:
                raise forms.ValidationError("Give at least one of these: a player, a day, an amount or a round id.")
            start = timezone.now() - AMOUNT_ALONE
        return data | {"start": start, "end": end}

    def _period(self) -> tuple[datetime | None, datetime | None]:
        """Returns the period, with its last minute. An end time with no day is the first such time after the start."""
        data = self.cleaned_data
        first_day, first_time = data["from_day"], data["from_time"] or time.min
        last_day, last_time = data["until_day"], data["until_time"] or time(23, 59)
        if first_day and data["until_time"] and not last_day:
            last_day = first_day + timedelta(days=last_time < first_time)
        for side, day in (("from", first_day), ("until", last_day)):
            if data[f"{side}_time"] and not day:
                raise forms.ValidationError({f"{side}_day": "Give the day too."})
        start = first_day and min(_instants(first_day, first_time))
        end = last_day and max(_instants(last_day, last_time)) + MINUTE
        if start and end and end <= start:
            raise forms.ValidationError({"until_day": "Must not be before the start."})
        return start, end


def finder_url(**fields: object) -> str:
    return f"{reverse('admin:find_round')}?{urlencode(fields)}#found"


def dispute_named(request: HttpRequest, number: str) -> Dispute | None:
    """Returns the open dispute that rounds are being found for."""
    return open_disputes(request).filter(number=number).first() if number.isdecimal() and len(number) < 10 else None


@page("complaints/", name="find_round", title=TITLE, roles=EVERYONE, menu=Entry("Compliance", "search", order=1))
def find_round(request: HttpRequest) -> HttpResponse:
    is_asked = any(name in request.GET for name in ComplaintForm.base_fields)
    form = ComplaintForm(request.GET if is_asked else None, request=request)
    context = _results(request, form.cleaned_data) if form.is_valid() else {}
    context |= {"dispute": dispute_named(request, request.GET.get("dispute", "")), "may_open": may(request, HANDLERS)}
    trail = [("Disputes", list_url(Dispute))]
    return show(request, "disputes/finder.html", title=TITLE, trail=trail, form=form, **context)


def _results(request: HttpRequest, data: dict[str, Any]) -> dict[str, Any]:
    operator, players, start, end = operator_of(request), data["player"], data["start"], data["end"]
    bets = search.matching_bets(operator=operator, players=players, ids=data["round"], amounts=data["amount"])
    found, has_more = search.within(bets, start, end, keep_first=bool(data["from_day"]))
    near: list[Bet] = []
    if not found and (start or end) and (players is not None or data["round"]):
        near = search.nearest(bets, start or end)
    return {
        "start": start and _moment(start),
        "end": end and _moment(end - MINUTE),
        "count": len(found),
        "has_more": has_more,
        "are_near": bool(near),
        "bets": _list(found or near, may_pick=may(request, HANDLERS)),
        "namesakes": players is not None and _namesakes(request, players),
        "is_one_player": len({bet.player_id for bet in found or near}) == 1,
    }


def _namesakes(request: HttpRequest, players: QuerySet[Player]) -> str:
    """Where several players fit, each is a link to the same search for that player alone."""
    first = list(players.order_by("name", "external_id")[: MAX_PLAYERS_OFFERED + 1])
    if len(first) == 1:
        return ""
    rows = [
        (link(finder_url(**request.GET.dict() | {"player": each.external_id}), each), each.name, each.email)
        for each in first[:MAX_PLAYERS_OFFERED]
    ]
    more = callout("There are more. Give the whole name, an email or an id.") if first[MAX_PLAYERS_OFFERED:] else ""
    return stacked(grid(("Player", "Name", "Email"), rows), more)


def _list(bets: Sequence[Bet], *, may_pick: bool) -> str:
    links = Dispute.rounds.through.objects.filter(round__in=[bet.round_id for bet in bets]).select_related("dispute")
    in_dispute = {(each.round_id, each.dispute.player_id): each.dispute for each in links}
    results = results_of(bets)

    def row(bet: Bet) -> tuple[object, ...]:
        dispute = in_dispute.get((bet.round_id, bet.player_id))
        marks = marks_of(bet, *([link(dispute, badge(dispute, "info"))] if dispute else []))
        time = _pick(bet, is_picked=len(bets) == 1) if may_pick else when(bet.round_opened_at)
        replay = link(replay_url(bet.round, bet.player), "Replay")
        return time, link(bet.player), bet.table, money(bet.amount, bet.currency), results[bet.id], marks, replay

    return grid(("Round", "Player", "Table", "Bet", "Result", "Look at", ""), map(row, bets))


def _pick(bet: Bet, *, is_picked: bool) -> str:
    box = '<label class="desk-pick"><input type="checkbox" name="bets" value="{}"{}> {}</label>'
    return format_html(box, bet.id, " checked" if is_picked else "", when(bet.round_opened_at))


def _moment(moment: datetime) -> str:
    return date_format(timezone.localtime(moment), "D j M Y, H:i")
