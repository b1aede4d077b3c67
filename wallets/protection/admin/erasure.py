"""Erasing a player's details."""

from typing import Any

from django.http import HttpRequest
from django.utils import timezone

from operators.admin.access import COMPLIANCE, staff_of
from operators.admin.buttons import button, panel
from operators.admin.display import callout, when
from operators.admin.forms import OfficeForm
from wallets.models import Player
from wallets.protection.erasure import erase_player, holds_on
from wallets.protection.models import WaitingErasure


@panel(Player, "Erasure", order=6)
def notice(request: HttpRequest, player: Player) -> str:
    if waiting := WaitingErasure.objects.filter(player=player).first():
        holds = ", ".join(holds_on(player)) or "the worker"
        return callout(f"Erasure was asked for on {when(waiting.asked_at)}. It waits for: {holds}.", "warning")
    if player.erased_at:
        return callout(f"The player's details were erased on {when(player.erased_at)}.", "plain")
    return ""


@button(
    Player,
    "Erase the details",
    roles=(COMPLIANCE,),
    form=OfficeForm,
    explain="Closes the player's sessions, and erases their name, email, country, addresses and devices for good. "
    "Their id, limits, exclusions, rounds and money stay. It waits while they have an open dispute.",
    danger=True,
)
def erase(request: HttpRequest, player: Player, data: dict[str, Any]) -> str:
    holds = erase_player(player=player, actor=staff_of(request).actor, now=timezone.now())
    return "The erasure is held up, and will finish by itself." if holds else "The details are erased."
