"""The page behind a replay link, and the route that makes one."""

from datetime import datetime
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_safe
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.inputs import Input, Whole
from core.api.schema import Output
from core.errors import Refusal
from core.formats import Json, timestamp
from games.admin.cards import cards, dealer_hand, player_hand
from games.launching.replays import DEFAULT_MINUTES, MAX_MINUTES, Replay, read_link, replay_link
from games.models import Round
from games.play.history import History
from games.results import explain_results
from games.translation import ENGLISH
from games.wording import action_label
from operators.admin.display import actor_name
from operators.api.views import OperatorView
from operators.origins import frame_ancestors
from wallets.api.inputs import player_id_field
from wallets.players import find_player


class ReplayLinkRequest(Input):
    player_id = player_id_field(required=False)
    minutes = Whole(min_value=1, max_value=MAX_MINUTES, default=DEFAULT_MINUTES, help_text="How long the link works.")


class ReplayLink(Output):
    url = s.CharField(help_text="Opens for whoever holds it, with no login.")
    expires_at = s.DateTimeField()


class ReplayLinkView(OperatorView):
    @extend_schema(operation_id="makeReplayLink", request=ReplayLinkRequest, responses=ReplayLink)
    def post(self, request: Request, id: UUID) -> Response:
        """A page that shows an ended round, for your support staff. With `player_id`, it shows their bets alone, and
        without it names no player. It stops working when this key does."""
        body = ReplayLinkRequest.read(request.data)
        player = find_player(operator=self.operator, external_id=body["player_id"]) if "player_id" in body else None
        History.of_operator(self.operator, player).round(id)
        player_id = player.id if player else None
        link = replay_link(round_id=id, player_id=player_id, key=self.key, minutes=body["minutes"], now=self.now)
        return Response({"url": link.url, "expires_at": timestamp(link.expires_at)})


@require_safe
@never_cache
@xframe_options_exempt
def replay(request: HttpRequest, token: str) -> HttpResponse:
    try:
        context = _context(read_link(token, now=timezone.now()))
        response, framed_by = render(request, "launching/replay.html", context), frame_ancestors(context["operator"])
    except Refusal as refusal:
        response = render(request, "launching/replay.html", {"refusal": refusal.detail}, status=refusal.status)
        framed_by = "*"
    response["Content-Security-Policy"] = f"default-src 'none'; style-src 'self'; frame-ancestors {framed_by}"
    response["Referrer-Policy"] = "no-referrer"
    return response


def _context(link: Replay) -> Json:
    stored = Round.objects.select_related("table__operator").get(pk=link.round_id)
    table = stored.table
    player = table.operator.players.get(pk=link.player_id) if link.player_id else None
    round = History.of_operator(table.operator, player).round(link.round_id)
    reasons = explain_results(ENGLISH, list(stored.bets.filter(pk__in=[bet["id"] for bet in round["bets"]])))
    return {
        "player": player,
        "operator": table.operator,
        "table": table,
        "round": round,
        "opened_at": datetime.fromisoformat(round["opened_at"]),
        "expires_at": link.expires_at,
        "dealer": dealer_hand(round["dealer"]),
        "dealt": cards(round["cards"]),
        "bets": [_bet(bet, reasons[UUID(bet["id"])]) for bet in round["bets"]],
    }


def _bet(bet: Json, why: str) -> Json:
    def money(amounts: Json, *names: str) -> Json:
        return {name: ENGLISH.money(amounts[name], bet["currency"]) for name in names}

    hands = [money(hand, "stake", "returned") | {"drawn": player_hand(hand)} for hand in bet["hands"] if hand["cards"]]
    decisions = [
        (datetime.fromisoformat(each["at"]), action_label(ENGLISH, each["action"]), actor_name(each["by"]))
        for each in bet["decisions"]
    ]
    insurance = bet["insurance"] and money(bet["insurance"], "stake", "returned")
    shown = {"hands": hands, "decisions": decisions, "insurance": insurance, "why": why}
    return bet | money(bet, "staked", "returned") | shown
