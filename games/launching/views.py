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
from core.money import format_money
from games.admin.cards import cards, dealer_hand
from games.engine.bets import Outcome
from games.engine.cards import Card
from games.launching.replays import MAX_MINUTES, USUAL_MINUTES, Replay, read_link, replay_link
from games.models import Decision, Round
from games.play.history import History
from games.results import Hand, in_words, reasons_of
from operators.api.views import OperatorView
from operators.origins import frame_ancestors
from wallets.api.inputs import player_id_field
from wallets.players import find_player

_RESULTS = {
    Outcome.BLACKJACK: "Blackjack",
    Outcome.BUST: "Bust",
    Outcome.EVEN_MONEY: "Even money",
    Outcome.FOLD: "Folded",
    Outcome.LOSE: "Lost",
    Outcome.PUSH: "Push",
    Outcome.SURRENDER: "Surrendered",
    Outcome.WIN: "Won",
}


class ReplayLinkRequest(Input):
    player_id = player_id_field(required=False)
    minutes = Whole(min_value=1, max_value=MAX_MINUTES, default=USUAL_MINUTES, help_text="How long the link works.")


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
    table = Round.objects.select_related("table__operator").get(pk=link.round_id).table
    player = table.operator.players.get(pk=link.player_id) if link.player_id else None
    round = History.of_operator(table.operator, player).round(link.round_id)
    dealer = round["dealer"] if round["status"] == Round.Status.SETTLED else None
    return {
        "player": player,
        "operator": table.operator,
        "table": table,
        "round": round,
        "opened_at": datetime.fromisoformat(round["opened_at"]),
        "expires_at": link.expires_at,
        "dealer": dealer_hand(round["dealer"]),
        "dealt": cards(round["cards"]),
        "bets": [_bet(bet, dealer) for bet in round["bets"]],
    }


def _bet(bet: Json, dealer: list[Card] | None) -> Json:
    """`dealer` is None in a voided round, whose hands have no result."""

    def money(amounts: Json, *names: str) -> Json:
        return {name: format_money(amounts[name], bet["currency"]) for name in names if amounts[name] is not None}

    hands = [
        hand
        | money(hand, "stake", "returned")
        | {"cards": cards(hand["cards"]), "result": dealer and _RESULTS[hand["outcome"]]}
        for hand in bet["hands"]
    ]
    decisions = [
        {
            "action": each["action"].replace("_", " "),
            "by": Decision.By(each["by"]).label,
            "at": datetime.fromisoformat(each["at"]),
        }
        for each in bet["decisions"]
    ]
    insurance = bet["insurance"] and money(bet["insurance"], "stake", "returned")
    played = [Hand(hand["cards"], hand["outcome"], hand["returned"]) for hand in bet["hands"]]
    why = dealer and in_words(reasons_of(played, dealer, is_insured=bool(insurance)))
    shown = {"hands": hands, "decisions": decisions, "insurance": insurance, "why": why}
    return bet | money(bet, "staked", "returned") | shown
