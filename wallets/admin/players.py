"""The player's page. Higher apps add their sessions, rounds, limits and disputes to it."""

from django.contrib import admin
from django.db.models import Exists, QuerySet
from django.http import HttpRequest

from operators.admin.access import EVERYONE, operator_of
from operators.admin.base import Row, ScopedAdmin, column
from operators.admin.buttons import panel
from operators.admin.display import Tone, badge, grid, joined, link, list_url, when
from operators.admin.menu import Entry
from wallets.adjustment_labels import adjustment_labels
from wallets.admin.money import money
from wallets.models import Player, Transfer
from wallets.players import players_with_id, search_players

RECENT = 10

_MARKS: dict[str, tuple[str, Tone, Exists]] = {}


def mark_players(label: str, tone: Tone, condition: Exists) -> None:
    """Adds a badge for the players who meet the condition, in the list and on their pages. A higher app may call it."""
    _MARKS[f"mark_{len(_MARKS)}"] = (label, tone, condition)


def named_player(request: HttpRequest, term: str) -> Player | None:
    """Returns the player whose id was typed into a search box."""
    return players_with_id(operator_of(request), term.replace("\0", "").strip()).first()


class ByPlayerAdmin(ScopedAdmin[Row]):
    """Pages whose search finds a player's rows by an index when it is given the player's id."""

    def search(self, request: HttpRequest, rows: QuerySet[Row], term: str) -> QuerySet[Row]:
        player = named_player(request, term)
        return rows.filter(player=player.pk) if player else super().search(request, rows, term)


@admin.register(Player)
class PlayerAdmin(ScopedAdmin[Player]):
    roles = EVERYONE
    menu = Entry("Players", "person", order=10)
    list_display = ("external_id", "name", "country", "balance", "account", "created")
    list_filter = ("is_test",)
    fields = ("external_id", "balance", "name", "email", "country", "account", "created")
    ordering = ("external_id",)
    search_fields = ("name",)  # shows the search box
    search_help_text = "A player id, an email, or part of a name"

    created = column("Created", when, "created_at")

    def search(self, request: HttpRequest, rows: QuerySet[Player], term: str) -> QuerySet[Player]:
        return rows.filter(pk__in=search_players(operator_of(request), term)) if term else rows

    def get_queryset(self, request: HttpRequest) -> QuerySet[Player]:
        players = super().get_queryset(request).exclude(wallet=Player.Wallet.FUN).prefetch_related("balances")
        return players.annotate(**{name: condition for name, (_, _, condition) in _MARKS.items()})

    def title_of(self, player: Player) -> str:
        return f"{player.name} ({player})" if player.name else str(player)

    def balance(self, player: Player) -> str | None:
        if player.wallet == Player.Wallet.SEAMLESS:
            return "In the operator's wallet"
        balances = sorted(player.balances.all(), key=lambda each: each.currency)
        return joined(money(each.amount, each.currency) for each in balances) or None

    def account(self, player: Player) -> str:
        marks = (badge(label, tone) for name, (label, tone, _) in _MARKS.items() if getattr(player, name))
        return joined([badge("Test", "info") if player.is_test else "Real", *marks], " ")


@panel(Player, "Last known wallet balance", order=55)
def known_balances(request: HttpRequest, player: Player) -> str:
    known = player.known_balances.exclude(asked_at=None).order_by("currency")
    rows = [(when(each.asked_at), money(each.amount, each.currency)) for each in known]
    return grid(("Reported", "Balance, with Cutcard's transfers since"), rows)


@panel(Player, "Statement", order=60)
def statement(request: HttpRequest, player: Player) -> str:
    recent = player.transfers.order_by("-created_at", "-event_id")[:RECENT]
    labels = adjustment_labels([each.id for each in recent])
    rows = [
        (
            link(each, when(each.created_at)),
            labels.get(each.id) or each.get_kind_display(),
            money(each.amount, each.currency),
            money(each.balance_after, each.currency),
        )
        for each in recent
    ]
    more = list_url(Transfer, player=player.pk)
    return grid(("Time", "Type", "Amount", "Balance after"), rows, empty="No money has moved.", more=more)
