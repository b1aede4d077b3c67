"""The operator's jurisdiction profile."""

from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.text import capfirst

from operators.admin.access import COMPLIANCE, by_staff
from operators.admin.buttons import button, panel
from operators.admin.display import NOTHING, facts, yes_no
from operators.admin.forms import PercentField, ReasonForm
from operators.models import Operator
from wallets.admin.money import MoneyField, money
from wallets.protection.models import Profile
from wallets.protection.profiles import SETTINGS, change_profile, profile_of

_EMPTY_IS_NONE = "Empty means no such rule."


def _label(name: str) -> str:
    return capfirst(str(Profile._meta.get_field(name).verbose_name))  # type: ignore[union-attr]


class ProfileForm(ReasonForm):
    submit_label = "Save"

    def prepare(self) -> None:
        profile = profile_of(self.row)
        currencies = list(dict.fromkeys([profile.session_cap_currency, *self.row.currencies]))
        stated = self.data.get("session_cap_currency")
        optional: dict[str, Any] = {"required": False, "help_text": _EMPTY_IS_NONE}
        typed_fields = {
            "min_rtp": PercentField(min_value=0, max_value=100, decimal_places=2, **optional),
            "session_cap": MoneyField(currency=stated if stated in currencies else currencies[0], **optional),
            "session_cap_currency": forms.ChoiceField(choices=[(code, code) for code in currencies]),
            "round_seconds": forms.IntegerField(min_value=0, max_value=600),
            "reality_check_minutes": forms.IntegerField(min_value=1, max_value=24 * 60, **optional),
        }
        for name in SETTINGS:
            field = self.fields[name] = typed_fields.get(name) or forms.BooleanField(required=False)
            field.label, field.initial = _label(name), getattr(profile, name)


@panel(Operator, "Jurisdiction profile", order=20)
def profile(request: HttpRequest, operator: Operator) -> str:
    profile = profile_of(operator)

    def shown(name: str) -> object:
        value = getattr(profile, name)
        if name == "session_cap":
            return money(value, profile.session_cap_currency)
        return yes_no(value) if isinstance(value, bool) else value or NOTHING

    return facts((_label(name), shown(name)) for name in SETTINGS if name != "session_cap_currency")


@button(Operator, "Edit the profile", roles=(COMPLIANCE,), form=ProfileForm)
def edit_profile(request: HttpRequest, operator: Operator, data: dict[str, Any]) -> str:
    """The rules of this operator's jurisdiction, in force from the next bet. Check them against your licence."""
    change_profile(operator=operator, settings=data, reason=data["reason"], **by_staff(request))
    return "The profile is saved."
