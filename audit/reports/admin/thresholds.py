"""The page that sets the thresholds of a large win."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from audit.reports.summaries.wins import set_thresholds, thresholds_of
from core.money import format_money
from operators.admin.access import COMPLIANCE, MANAGER, by_staff, may, operator_of
from operators.admin.display import link
from operators.admin.forms import ReasonForm
from operators.admin.pages import page, show
from wallets.admin.money import MoneyField

SETTERS = (MANAGER, COMPLIANCE)
_BUTTON = {
    "label": "Save",
    "explain": (
        "A bet that wins this much, over and above its stakes, is a large win. Leave an amount empty to use the "
        "maximum bet of each table. A change counts from now on; what is already reported stays."
    ),
}


class ThresholdForm(ReasonForm):
    def prepare(self) -> None:
        for currency, amount in thresholds_of(operator_of(self.request)).items():
            self.fields[currency] = MoneyField(currency=currency, label=currency, initial=amount, required=False)


@page("reports/large-wins/thresholds/", name="win-thresholds", roles=SETTERS)
def change_thresholds(request: HttpRequest) -> HttpResponse:
    form = ThresholdForm.for_request(request)
    back = reverse("admin:report-large-wins")
    if form.is_valid():
        amounts = dict(form.cleaned_data)
        reason = amounts.pop("reason")
        set_thresholds(operator=operator_of(request), amounts=amounts, reason=reason, **by_staff(request))
        messages.success(request, "The thresholds are saved.")
        return redirect(back)
    trail = [("Large wins", back)]
    return show(request, "office/form.html", title="Thresholds", trail=trail, form=form, button=_BUTTON, back=back)


def thresholds_note(request: HttpRequest) -> str:
    now = ", ".join(
        format_money(amount, currency) if amount else f"each table's maximum bet in {currency}"
        for currency, amount in thresholds_of(operator_of(request)).items()
    )
    change = link(reverse("admin:win-thresholds"), "Change") if may(request, SETTERS) else ""
    return format_html("The threshold is now {}. {}", now, change)
