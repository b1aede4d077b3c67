"""Stepping through a round on a drawn table, from one player's side."""

from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils import timezone

from audit.disputes.telling.account import Account, account_of, seats_of
from audit.disputes.telling.findings import findings_of, results_of
from audit.disputes.telling.sentences import check_title, dealer_label, hand_label, told
from audit.disputes.telling.timeline import timeline_of
from audit.disputes.telling.voice import Voice
from audit.integrity.alerts import report_checks
from audit.verifier.story import Picture, Step
from games.admin.cards import cards
from games.models import RefusedDecision, Round
from operators.admin.access import operator_of
from operators.admin.buttons import panel
from operators.admin.display import Tone, actor_name, badge, callout, joined, link, url_of
from wallets.models import Player

MAX_PLAYERS_OFFERED = 50
_VERDICTS: dict[bool | None, tuple[str, Tone]] = {
    True: ("Passed", "good"),
    False: ("Failed", "bad"),
    None: ("Not made", "plain"),
}
_INCIDENTS = ("decision.refused", "session.disconnected")


def voice_of(request: HttpRequest) -> Voice:
    return Voice("en", operator_of(request).time_zone)


@panel(Round, "Replay", order=20)
def replay(request: HttpRequest, round: Round) -> str:
    if round.is_open:
        return ""
    bets = round.bets.select_related("player").order_by("number")
    players = list(dict.fromkeys(bet.player for bet in bets[:MAX_PLAYERS_OFFERED]))
    named = bets.filter(player__external_id=request.GET.get("player", "").replace("\0", "")).first()
    player = named.player if named else players[0]
    sides = [badge(each, "info") if each == player else link(replay_url(round, each), each) for each in players]
    return stepper(request, round, player, choices=joined(["From the side of:", *sides], " ") if players[1:] else "")


def replay_url(round: Round, player: Player) -> str:
    return f"{url_of(round)}?{urlencode({'player': player.external_id})}#replay"


def stepper(request: HttpRequest, round: Round, player: Player, *, choices: str = "") -> str:
    """It opens at the first step that needs explaining, or else at the deal."""
    if round.is_open:
        return callout("This round is still being played. It can be replayed when it has ended.")
    say, account = voice_of(request), account_of(round=round, player_id=player.id)
    report_checks(round.id, account.story.checks, now=timezone.now())
    frames = [_frame(say, account, step, text) for step, text in told(say, account)]
    incidents = [index for index, frame in enumerate(frames) if frame["is_incident"]]
    deals = [index for index, step in enumerate(account.steps) if step.kind == "cards.shown"]
    context = {
        "choices": choices,
        "results": results_of(say, account),
        "findings": findings_of(say, account),
        "frames": frames,
        "first": next(iter(incidents + deals), 0),
        "is_abridged": account.is_abridged,
        "checks": [(badge(*_VERDICTS[each.passed]), check_title(say, each), each) for each in account.story.checks],
    }
    return render_to_string("disputes/stepper.html", context)


def _frame(say: Voice, account: Account, step: Step, text: str) -> dict[str, Any]:
    question = account.question_at(step)
    offers = question.answer if question else step
    clocked = account.question_open_at(step.time) if step.kind.startswith("session.") else question
    return {
        "time": say.clock(step.time, since=account.round.opened_at),
        "text": text,
        "is_own": step.mine or not step.bet,
        "is_incident": step.kind in _INCIDENTS or bool(question and question.by_server),
        "decided_by": actor_name(offers.by) if offers.kind == "decision.made" else "",
        "offers": [(say.action(each), each == offers.action, each in offers.withheld) for each in offers.offered],
        "balance": say.money(step.balance, step.currency),
        "timeline": clocked and timeline_of(say, clocked),
        "device": _device(step),
        "dealer": cards(step.table.dealer),
        "dealer_label": dealer_label(say, step.table),
        "seats": _seats(say, step.table),
    }


def _device(step: Step) -> str:
    """That a refused click came from. It is in no event, so it is the database's word alone."""
    if step.kind != "decision.refused" or not step.bet:
        return ""
    clicks = RefusedDecision.objects.filter(bet=UUID(step.bet), arrived_at=step.time)
    return clicks.values_list("device", flat=True).first() or ""


def _seats(say: Voice, table: Picture) -> list[dict[str, Any]]:
    return [
        {
            "seat": seat,
            "stake": say.money(sum(hand.stake for hand in seat.shown.hands) or seat.shown.amount, seat.shown.currency),
            "hands": [(cards(hand.cards), hand_label(say, hand), hand.active) for hand in seat.shown.hands],
        }
        for seat in seats_of(table)
    ]
