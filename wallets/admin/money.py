"""Shows amounts on pages and reads them from forms, always in major units."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.db.models import Model
from django.utils.html import format_html

from core.money import format_money, major_units, parse_money, unambiguous
from operators.admin.access import operator_of
from operators.admin.base import column
from operators.admin.display import NOTHING
from operators.admin.forms import ReasonForm


def money(amount: int | None, currency: str) -> str:
    if amount is None:
        return NOTHING
    return format_html('<span class="office-money">{}</span>', format_money(amount, currency))


def money_column(label: str, field: str) -> Callable[[Any, Model], object]:
    """Declares a column that shows a field of the row in the row's currency."""
    return column(label, lambda row: money(getattr(row, field), row.currency))


def typed(amount: int, currency: str) -> str:
    """Writes an amount as the initial value of a form's field."""
    return unambiguous(major_units(amount, currency))


class MoneyField(forms.Field):
    """A positive amount that is typed in major units. Its cleaned value and its `initial` are in minor units.

    Where another field of the form chooses the currency, set `currency` from the form's data in `prepare`.
    """

    def __init__(self, *, currency: str = "EUR", **options: Any) -> None:
        super().__init__(**options)
        self.currency = currency
        self.widget.attrs |= {"autocomplete": "off", "inputmode": "decimal"}

    def prepare_value(self, value: Any) -> Any:
        return typed(value, self.currency) if isinstance(value, int) else value

    def to_python(self, value: Any) -> int | None:
        if not (text := str(value or "").strip()):
            return None
        try:
            amount = parse_money(text, self.currency)
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None
        if amount <= 0:
            raise forms.ValidationError("Must be above zero.")
        return amount


class CurrencyForm(ReasonForm):
    """A form with a choice of the operator's currencies, in which its money fields are read."""

    currency = forms.ChoiceField()

    def prepare(self) -> None:
        offered = operator_of(self.request).currencies
        stated = (self.data if self.is_bound else self.request.GET).get("currency", "")
        self.chosen: str = stated if stated in offered else offered[0]
        self.fields["currency"] = forms.ChoiceField(choices=[(code, code) for code in offered], initial=self.chosen)
        for field in self.fields.values():
            if isinstance(field, MoneyField):
                field.currency = self.chosen
