"""Erasing a player's personal data, and cancelling an erasure that is pending."""

from typing import Any

from django.http import HttpRequest
from django.utils import timezone

from operators.admin.access import COMPLIANCE, by_staff
from operators.admin.buttons import button, panel
from operators.admin.display import callout, when
from operators.admin.forms import OfficeForm
from wallets.models import Player
from wallets.protection.erasure import cancel_erasure, erase_player, holds_on, pending_erasure


def _hold_reasons(player: Player) -> str:
    return " ".join(holds_on(player, timezone.now()).values())


@panel(Player, "Erasure", order=6)
def notice(request: HttpRequest, player: Player) -> str:
    if pending := pending_erasure(player):
        requested = f"Erasure was requested on {when(pending.asked_at)}, and will finish by itself."
        return callout(f"{requested} {_hold_reasons(player)}", "warning")
    if player.erased_at:
        return callout(f"The player's personal data was erased on {when(player.erased_at)}.", "plain")
    return ""


class ErasureForm(OfficeForm):
    def introduction(self) -> str:
        holds = _hold_reasons(self.row)
        return holds and callout(f"The erasure will wait, and can be cancelled meanwhile. {holds}", "warning")


@button(Player, "Erase personal data", roles=(COMPLIANCE,), form=ErasureForm, danger=True)
def erase(request: HttpRequest, player: Player, data: dict[str, Any]) -> str:
    """Closes the player's sessions, and erases their name, email, country, addresses, devices and the text of their
    disputes for good. Their id, limits, exclusions, rounds and money stay.
    """
    holds = erase_player(player=player, **by_staff(request))
    return "The erasure is pending, and will finish by itself." if holds else "The personal data is erased."


@button(Player, "Cancel the erasure", roles=(COMPLIANCE,), shown=lambda player: bool(pending_erasure(player)))
def cancel_pending_erasure(request: HttpRequest, player: Player, data: dict[str, Any]) -> str:
    """The player's personal data is kept until somebody requests its erasure again."""
    cancel_erasure(player=player, **data, **by_staff(request))
    return "The erasure is cancelled."
