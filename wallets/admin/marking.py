"""The button that marks a player as a test account, or as real."""

from typing import Any

from django import forms
from django.http import HttpRequest

from operators.admin.access import COMPLIANCE, FINANCE, MANAGER, by_staff
from operators.admin.buttons import button
from operators.admin.forms import ReasonForm
from operators.approvals.models import Approval
from wallets.marking import mark_player
from wallets.models import Player


class MarkForm(ReasonForm):
    is_test = forms.BooleanField(label="Test account", required=False, help_text="It is left out of reports.")

    def prepare(self) -> None:
        self.fields["is_test"].initial = self.row.is_test


@button(Player, "Mark as test or real", roles=(MANAGER, COMPLIANCE, FINANCE), form=MarkForm)
def mark(request: HttpRequest, player: Player, data: dict[str, Any]) -> Approval | str:
    """Once the player has had money or stakes, a second person must approve it. Past reports do not change."""
    approval = mark_player(player=player, **data, **by_staff(request))
    return approval or f"The player is a {'test' if player.is_test else 'real'} account."
