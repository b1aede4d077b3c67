"""The back office's forms. They use the theme's widgets, and offer only the operator's own rows as choices."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from unfold import widgets

from core.errors import Refusal
from core.tokens import digest
from operators.reasons import MAX_REASON_LENGTH

_THEMED: dict[type[forms.Widget], Any] = {
    forms.TextInput: widgets.UnfoldAdminTextInputWidget,
    forms.EmailInput: widgets.UnfoldAdminEmailInputWidget,
    forms.URLInput: widgets.UnfoldAdminTextInputWidget,
    forms.NumberInput: widgets.UnfoldAdminIntegerFieldWidget,
    forms.PasswordInput: widgets.UnfoldAdminPasswordWidget,
    forms.Textarea: widgets.UnfoldAdminTextareaWidget,
    forms.CheckboxInput: widgets.UnfoldBooleanWidget,
    forms.Select: widgets.UnfoldAdminSelectWidget,
    forms.RadioSelect: widgets.UnfoldAdminRadioSelectWidget,
    forms.CheckboxSelectMultiple: widgets.UnfoldAdminCheckboxSelectMultipleWidget,
}
_PICKERS: dict[type[forms.Widget], str] = {forms.DateInput: "date", forms.DateTimeInput: "datetime-local"}


def apply_theme(field: forms.Field) -> None:
    """Replaces one of Django's own widgets with the theme's."""
    plain = field.widget
    if themed := _THEMED.get(type(plain)):
        field.widget = themed(attrs=plain.attrs | ({"rows": 3} if isinstance(plain, forms.Textarea) else {}))
        field.widget.is_required = plain.is_required
        if hasattr(plain, "choices"):
            field.widget.choices = plain.choices
    elif picker := _PICKERS.get(type(plain)):
        plain.input_type, plain.format = picker, "%Y-%m-%d" if picker == "date" else "%Y-%m-%dT%H:%M"
        plain.attrs["class"] = " ".join(widgets.INPUT_CLASSES)


class OfficeForm(forms.Form):
    """`row` is what the form acts on, or None. Override `prepare` to fit the fields to it."""

    submit_label = ""  # by default the button's label
    shown = shown_digest = ""

    def __init__(self, data: Mapping[str, Any] | None = None, *, request: HttpRequest, row: Any = None, **options: Any):
        super().__init__(data, **options)
        self.request, self.row = request, row
        self.prepare()
        for field in self.fields.values():
            if isinstance(field, forms.ModelChoiceField) and field.queryset is not None:
                visible = admin.site.get_model_admin(field.queryset.model).get_queryset(request)
                field.queryset = field.queryset.filter(pk__in=visible.values("pk"))
            apply_theme(field)

    @classmethod
    def for_request(cls, request: HttpRequest, row: Any = None) -> Self:
        return cls(request.POST if request.method == "POST" else None, request=request, row=row)

    def prepare(self) -> None:
        pass

    def introduction(self) -> str:
        """Returns safe HTML to show above the fields."""
        return ""

    def preview(self) -> str:
        """Returns safe HTML of what the valid form would do. If there is any, the person must confirm it."""
        return ""

    def advice(self) -> str:
        """Returns safe HTML to show under the preview. It may change meanwhile, so it is not confirmed."""
        return ""

    def is_confirmed(self) -> bool:
        """Whether the person has confirmed this exact preview. Building the preview may raise a Refusal."""
        self.shown = self.preview()
        self.shown_digest = digest(self.shown)
        return not self.shown or self.data.get("confirm") == self.shown_digest

    @contextmanager
    def showing_refusals(self) -> Iterator[None]:
        """Catches a refusal, and shows each of its errors beside its field."""
        try:
            yield
        except Refusal as refusal:
            faults: Mapping[str, str] = refusal.fields or {"": refusal.detail}
            for name, fault in faults.items():
                self.add_error(name if name in self.fields else None, fault)


class ReasonForm(OfficeForm):
    reason = forms.CharField(
        max_length=MAX_REASON_LENGTH, help_text="It stays in the audit log for good, so name no player in it."
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["reason"] = self.fields.pop("reason")  # last, after the fields of any subclass


class PercentField(forms.DecimalField):
    """A percentage, typed with or without its sign and with a decimal point or comma."""

    widget = forms.TextInput

    def to_python(self, value: Any) -> Any:
        return super().to_python(str(value or "").replace(",", ".").strip("% "))
