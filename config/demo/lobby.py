"""The demo's front page. It does what an operator's site would: make a player, fund them and open a session."""

import secrets
from datetime import datetime

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from config.demo.casino import SLUG
from events.formats import Json
from events.journal import SERVER
from games.models import Session
from games.page.policy import with_policy
from games.play.sessions import open_session
from games.tables.lobby import find_table, lobby
from operators.models import Operator
from operators.refusals import Refusal
from wallets.cashier import move_funds
from wallets.models import Transfer
from wallets.money import format_money
from wallets.players import balances_of, save_player

CURRENCY = "EUR"
FUNDS = 100_000
_TOP_UP_BELOW = 1_000
_LANGUAGES = {"en": "English", "it": "Italiano", "lv": "Latviešu"}


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def front_page(request: HttpRequest) -> HttpResponse:
    operator = None if settings.PRODUCTION else Operator.objects.filter(slug=SLUG).first()
    if not operator:
        raise Http404
    refusal = None
    if request.method == "POST":
        try:
            return HttpResponseRedirect(_launch_for(request, operator), status=303)
        except Refusal as error:
            refusal = error
    tables = sorted(lobby(operator, now=timezone.now()), key=lambda table: table["kind"])  # the simplest first
    context = {
        "tables": [_described(table) for table in tables if CURRENCY in table["limits"]],
        "languages": _LANGUAGES,
        "chosen": request.session.get("language", Session.Language.ENGLISH),
        "funds": format_money(FUNDS, CURRENCY),
        "refusal": refusal,
    }
    return with_policy(render(request, "demo/lobby.html", context, status=refusal.status if refusal else 200))


def _launch_for(request: HttpRequest, operator: Operator) -> str:
    """A browser stays one guest, so its balance and its history follow it from table to table."""
    guest = request.session.setdefault("guest", f"guest-{secrets.token_hex(4)}")
    asked = request.POST.get("language", "")
    language = request.session["language"] = asked if asked in _LANGUAGES else Session.Language.ENGLISH.value
    slug = request.POST.get("table", "").replace("\0", "")
    code = seat_guest(operator=operator, guest=guest, slug=slug, language=language, now=timezone.now())
    return reverse("launch", args=[code])


def seat_guest(*, operator: Operator, guest: str, slug: str, language: str, now: datetime) -> str:
    """Returns the launch code. A guest who has run out of play money gets more."""
    table = find_table(operator=operator, slug=slug)
    player = save_player(operator=operator, external_id=guest, details={}, actor=SERVER, now=now)
    if (balance := balances_of(player)[CURRENCY]) < _TOP_UP_BELOW:
        deposit = Transfer.Kind.DEPOSIT
        move_funds(player=player, kind=deposit, amount=FUNDS - balance, currency=CURRENCY, actor=SERVER, now=now)
    launch = {"lobby_url": f"{settings.PUBLIC_URL}/"}
    opened = open_session(
        player=player, table=table, currency=CURRENCY, language=language, launch=launch, actor=SERVER, now=now
    )
    return opened.launch_code


def _described(table: Json) -> Json:
    rules, limits = table["rules"], table["limits"][CURRENCY]
    if table["kind"] == "private":
        summary, hand = "You and the dealer, at your own pace.", ["AS", "KH"]
    elif rules["shared_seats"]:
        summary, hand = "Any number of players share a seat’s cards, and each decides alone.", ["8D", "8C"]
    else:
        summary, hand = f"{rules['seats']} seats and one shoe. Take one seat, or several.", ["QC", "AD"]
    return table | {
        "summary": summary,
        "hand": hand,
        "bets": " to ".join(format_money(limits[end], CURRENCY) for end in ("min_bet", "max_bet")),
    }
