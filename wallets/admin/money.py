"""Amounts on pages and in forms, always in major units."""

from typing import Any

from django import forms
from django.utils.html import format_html

from core.currencies import DECIMALS
from core.money import format_money, major_units, parse_money
from operators.admin.access import operator_of
from operators.admin.display import NOTHING
from operators.admin.forms import ReasonForm


def money(amount: int | None, currency: str) -> str:
    if amount is None:
        return NOTHING
    return format_html('<span class="office-money">{}</span>', format_money(amount, currency))


def typed(amount: int, currency: str) -> str:
    """As a form shows it. `1.500` would be refused as ambiguous, so three decimals lose or gain a zero."""
    text = f"{major_units(amount, currency):f}"
    if DECIMALS[currency] != 3:
        return text
    return text.rstrip("0").rstrip(".") if text.endswith("0") else f"{text}0"


class MoneyField(forms.Field):
    """Typed in major units, cleaned to minor units. `initial` is in minor units too.

    Where another field of the form chooses the currency, set `currency` from the form's data in `prepare`.
    """

    def __init__(self, *, currency: str = "EUR", signed: bool = False, **options: Any) -> None:
        super().__init__(**options)
        self.currency, self.signed = currency, signed
        self.widget.attrs |= {"autocomplete": "off"} if signed else {"autocomplete": "off", "inputmode": "decimal"}

    def prepare_value(self, value: Any) -> Any:
        return typed(value, self.currency) if isinstance(value, int) else value

    def to_python(self, value: Any) -> int | None:
        if not (text := str(value or "").strip()):
            return None
        try:
            amount = parse_money(text, self.currency)
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None
        if amount == 0 or (amount < 0 and not self.signed):
            raise forms.ValidationError("Must not be zero." if self.signed else "Must be above zero.")
        return amount


class CurrencyForm(ReasonForm):
    """Its money fields are read in the currency that it chooses, from among the operator's."""

    currency = forms.ChoiceField()

    def prepare(self) -> None:
        offered = operator_of(self.request).currencies
        stated = (self.data if self.is_bound else self.request.GET).get("currency", "")
        self.chosen: str = stated if stated in offered else offered[0]
        self.fields["currency"] = forms.ChoiceField(choices=[(code, code) for code in offered], initial=self.chosen)
        for field in self.fields.values():
            if isinstance(field, MoneyField):
                field.currency = self.chosen
