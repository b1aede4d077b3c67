"""Excluding a player."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.utils.formats import date_format

from operators.admin.access import COMPLIANCE, EVERYONE, MANAGER, SUPPORT, by_staff, staff_of
from operators.admin.buttons import button, panel
from operators.admin.display import badge, callout, stacked, when
from operators.admin.forms import ReasonForm
from operators.admin.menu import Entry
from operators.approvals.models import Approval
from wallets.admin.players import ByPlayerAdmin
from wallets.models import Player
from wallets.protection.exclusions import MAX_DAYS, covering, exclude, lift_exclusion
from wallets.protection.models import Exclusion, Source

_WHOSE = {
    Source.PLAYER: "Self-excluded",
    Source.OPERATOR: "Excluded by the operator",
    Exclusion.UNSTATED: "Excluded, perhaps at their own request,",
}


class ExclusionForm(ReasonForm):
    source = forms.ChoiceField(
        label="Set by",
        choices=[
            (Source.OPERATOR, "The operator"),
            (Source.PLAYER, "The player, who asked for it: it is never lifted"),
        ],
    )
    days = forms.IntegerField(required=False, min_value=1, max_value=MAX_DAYS, help_text="Empty means no end.")

    def preview(self) -> str:
        days, is_own = self.cleaned_data["days"], self.cleaned_data["source"] == Source.PLAYER
        until = days and timezone.now() + timedelta(days=days)
        if longer := covering(self.row, self.cleaned_data["source"], until):
            return callout(f"{_described(longer)} That stands, and this request is only recorded.", "warning")
        how_long = "with no end"
        if days:
            how_long = f"for {days} day{pluralize(days)}, until {date_format(timezone.localtime(until))}"
        return callout(f"{self.row} will be excluded {how_long}.{' Nobody can undo this.' * is_own}", "warning")


def _described(exclusion: Exclusion) -> str:
    how_long = f"until {when(exclusion.ends_at)}" if exclusion.ends_at else "with no end"
    return f"{_WHOSE[exclusion.source]} since {when(exclusion.started_at)}, {how_long}."


def _can_be_lifted(player: Player) -> bool:
    now = timezone.now()
    return any(exclusion.holds_at(now) for exclusion in player.exclusions.exclude(source=Source.PLAYER))


@admin.register(Exclusion)
class ExclusionAdmin(ByPlayerAdmin[Exclusion]):
    roles = EVERYONE
    menu = Entry("Players", "block", order=35)
    list_display = ("player", "source", "status", "started_at", "ends_at")
    list_filter = ("source",)
    list_select_related = ("player",)
    ordering = ("-started_at",)
    search_fields = ("player__external_id__exact",)
    search_help_text = "Player id"

    def status(self, exclusion: Exclusion) -> str:
        return badge("In force", "bad") if exclusion.holds_at(timezone.now()) else badge("Ended")


@panel(Player, "Exclusion", order=5)
def notices(request: HttpRequest, player: Player) -> str:
    active = (each for each in player.exclusions.all() if each.holds_at(timezone.now()))
    return stacked(*(callout(_described(each), "bad") for each in active))


@button(Player, "Exclude", roles=(MANAGER, COMPLIANCE, SUPPORT), form=ExclusionForm, danger=True)
def exclude_player(request: HttpRequest, player: Player, data: dict[str, Any]) -> str:
    """From now on the player can stake nothing. An open round still settles."""
    now, days = timezone.now(), data.pop("days")
    until = days and now + timedelta(days=days)
    longer = covering(player, data["source"], until)
    exclude(player=player, until=until, **data, actor=staff_of(request).actor, now=now)
    return "The longer exclusion stands. The request is recorded." if longer else "The player is excluded."


@button(Player, "Lift the exclusion", roles=(COMPLIANCE,), shown=_can_be_lifted)
def lift(request: HttpRequest, player: Player, data: dict[str, Any]) -> Approval | str:
    """The operator's exclusion ends 24 hours from now. A self-exclusion stands. One that was sent with no source may be
    the player's own, so a second person must approve its end.
    """
    approval = lift_exclusion(player=player, **data, **by_staff(request))
    return approval or "The operator's exclusion ends within 24 hours."
