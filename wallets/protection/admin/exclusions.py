"""Excluding a player."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils import timezone

from operators.admin.access import COMPLIANCE, EVERYONE, MANAGER, SUPPORT, staff_of
from operators.admin.base import ScopedAdmin
from operators.admin.buttons import button, panel
from operators.admin.display import badge, callout, joined, when
from operators.admin.forms import ReasonForm
from operators.admin.menu import Entry
from wallets.models import Player
from wallets.protection.exclusions import MOST_DAYS, exclude, lift_exclusion
from wallets.protection.models import Exclusion, Source


class ExclusionForm(ReasonForm):
    source = forms.ChoiceField(
        label="Set by",
        choices=[
            (Source.OPERATOR, "The operator"),
            (Source.PLAYER, "The player, who asked for it: it is never lifted"),
        ],
    )
    days = forms.IntegerField(required=False, min_value=1, max_value=MOST_DAYS, help_text="Empty means no end.")

    def preview(self) -> str:
        days, is_own = self.cleaned_data["days"], self.cleaned_data["source"] == Source.PLAYER
        how_long = f"for {days} × 24 hours" if days else "with no end"
        return callout(f"{self.row} will be excluded {how_long}.{' Nobody can undo this.' * is_own}", "warning")


def _how_long(exclusion: Exclusion) -> str:
    return f"until {when(exclusion.ends_at)}" if exclusion.ends_at else "with no end"


def _can_be_lifted(player: Player) -> bool:
    now = timezone.now()
    return any(exclusion.holds_at(now) for exclusion in player.exclusions.filter(source=Source.OPERATOR))


@admin.register(Exclusion)
class ExclusionAdmin(ScopedAdmin[Exclusion]):
    roles = EVERYONE
    menu = Entry("Players", "block", order=35)
    list_display = ("player", "source", "state", "started_at", "ends_at")
    list_filter = ("source",)
    list_select_related = ("player",)
    ordering = ("-started_at",)
    search_fields = ("player__external_id__exact",)
    search_help_text = "Player id"

    def state(self, exclusion: Exclusion) -> str:
        return badge("In force", "bad") if exclusion.holds_at(timezone.now()) else badge("Ended")


@panel(Player, "Exclusion", order=5)
def notices(request: HttpRequest, player: Player) -> str:
    found = [
        callout(f"Excluded by the {each.source} since {when(each.started_at)}, {_how_long(each)}.", "bad")
        for each in player.exclusions.all()
        if each.holds_at(timezone.now())
    ]
    return joined(found, "")


@button(
    Player,
    "Exclude",
    roles=(MANAGER, COMPLIANCE, SUPPORT),
    form=ExclusionForm,
    explain="From now on the player can stake nothing. An open round still settles.",
    danger=True,
)
def exclude_player(request: HttpRequest, player: Player, data: dict[str, Any]) -> str:
    now, days = timezone.now(), data.pop("days")
    exclude(player=player, until=days and now + timedelta(days=days), **data, actor=staff_of(request).actor, now=now)
    return "The player is excluded."


@button(
    Player,
    "Lift the exclusion",
    roles=(COMPLIANCE,),
    shown=_can_be_lifted,
    explain="The operator's exclusion ends 24 hours from now. A self-exclusion stands.",
)
def lift(request: HttpRequest, player: Player, data: dict[str, Any]) -> str:
    lift_exclusion(player=player, **data, actor=staff_of(request).actor, now=timezone.now())
    return "The operator's exclusion ends within 24 hours."
