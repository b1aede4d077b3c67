"""The player's page. Higher apps add their sessions, rounds, limits and disputes to it."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from operators.admin.access import EVERYONE, operator_of
from operators.admin.base import ScopedAdmin
from operators.admin.buttons import panel
from operators.admin.display import badge, grid, joined, link, list_url, when
from operators.admin.menu import Entry
from wallets.admin.money import money
from wallets.models import Player, Transfer

RECENT = 10


def named_player(request: HttpRequest, term: str) -> Player | None:
    """The player whose id was typed into a search box."""
    return operator_of(request).players.filter(external_id=term.replace("\0", "").strip()).first()


@admin.register(Player)
class PlayerAdmin(ScopedAdmin[Player]):
    roles = EVERYONE
    menu = Entry("Players", "person", order=10)
    list_display = ("external_id", "name", "country", "balance", "account", "created")
    list_filter = ("is_test",)
    fields = ("external_id", "balance", "name", "email", "country", "account", "created")
    ordering = ("external_id",)
    search_fields = ("name__iexact", "email__iexact")
    search_help_text = "A whole player id, name or email"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Player]:
        return (
            super()
            .get_queryset(request)
            .exclude(wallet=Player.Wallet.FUN)
            .prefetch_related("balances", "known_balances")
        )

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        if player := named_player(request, search_term):
            return queryset.filter(pk=player.pk), False
        return super().get_search_results(request, queryset, search_term)

    def title_of(self, player: Player) -> str:
        return f"{player.name} ({player})" if player.name else str(player)

    def balance(self, player: Player) -> str | None:
        """For a seamless wallet, its last answer."""
        rows: Any = player.known_balances if player.wallet == Player.Wallet.SEAMLESS else player.balances
        balances = sorted(rows.all(), key=lambda each: each.currency)
        return joined(money(each.amount, each.currency) for each in balances) or None

    def account(self, player: Player) -> str:
        return badge("Test", "info") if player.is_test else "Real"

    def created(self, player: Player) -> str:
        return when(player.created_at)


@panel(Player, "Statement", order=60)
def statement(request: HttpRequest, player: Player) -> str:
    rows = [
        (
            link(each, when(each.created_at)),
            each.get_kind_display(),
            money(each.amount, each.currency),
            money(each.balance_after, each.currency),
        )
        for each in player.transfers.order_by("-created_at", "-event_id")[:RECENT]
    ]
    more = list_url(Transfer, player=player.pk)
    return grid(("Time", "Kind", "Amount", "Balance after"), rows, empty="No money has moved.", more=more)
