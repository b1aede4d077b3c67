import re
from datetime import datetime
from functools import partial
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from unfold.widgets import UnfoldAdminFileFieldWidget

from core.formats import Json
from operators.admin.access import COMPLIANCE, FINANCE, MANAGER, REGULATOR, by_staff, operator_of
from operators.admin.base import ScopedAdmin, column
from operators.admin.buttons import button, panel
from operators.admin.display import NOTHING, actor_name, badge, callout, code, grid, joined, link, url_of, when
from operators.admin.forms import OfficeForm
from operators.admin.menu import Entry
from wallets.admin.money import money
from wallets.models import Transfer
from wallets.reconciliation.findings import CATEGORIES, MAX_SHOWN
from wallets.reconciliation.headings import NAMES
from wallets.reconciliation.models import Reconciliation
from wallets.reconciliation.reconciling import reconcile
from wallets.reconciliation.statement import Hints
from wallets.reconciliation.words import MEANINGS

MAX_UPLOADED_BYTES = 10 * 2**20  # it is compared while the request waits
_ENCODINGS = [
    ("", "Detect"),
    ("utf-8", "UTF-8"),
    ("utf-16-le", "UTF-16"),
    ("windows-1252", "Western European (Windows-1252)"),
    ("windows-1250", "Central European (Windows-1250)"),
    ("windows-1257", "Baltic (Windows-1257)"),
    ("windows-1251", "Cyrillic (Windows-1251)"),
    ("windows-1253", "Greek (Windows-1253)"),
    ("windows-1254", "Turkish (Windows-1254)"),
    ("mac-roman", "Macintosh"),
]


class StatementForm(OfficeForm):
    file = forms.FileField(label="Statement", widget=UnfoldAdminFileFieldWidget, help_text="CSV or XLSX.")
    first_day = forms.DateField(help_text="Of the period that the statement is for.")
    last_day = forms.DateField(help_text="This day is included.")
    types = forms.MultipleChoiceField(
        label="Transaction types to compare",
        choices=Transfer.Kind.choices,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="With none ticked, every line is compared. Deposits and withdrawals must then all be in the "
        "statement, and so must play if it has any, or if the wallet is seamless.",
    )
    time_zone = forms.ChoiceField(
        label="Time zone", choices=[("", "The operator's time zone"), ("UTC", "UTC")], required=False
    )
    decimal_mark = forms.ChoiceField(
        label="Number format", choices=[("", "Detect"), (".", "1,250.00"), (",", "1.250,00")], required=False
    )
    encoding = forms.ChoiceField(choices=_ENCODINGS, required=False)
    minor_units = forms.BooleanField(label="Amounts are in minor units: 1250 means 12.50", required=False)
    operator_side = forms.BooleanField(label="Deposits are debits, or negative (the operator's side)", required=False)
    words = forms.CharField(
        label="The statement's own words for types and statuses",
        required=False,
        help_text=f"Such as: Ricarica=deposit, Chiuso=completed. A word can mean {', '.join(MEANINGS)}.",
    )

    def prepare(self) -> None:
        self.files = self.request.FILES
        for role in NAMES:
            label = f"{'Type' if role == 'kind' else role.capitalize()} column"
            self.fields[f"{role}_column"] = forms.CharField(label=label, required=False)

    def clean_file(self) -> Any:
        if self.cleaned_data["file"].size > MAX_UPLOADED_BYTES:
            raise forms.ValidationError("It is larger than 10 MiB. Split it, or use the `reconcile` command.")
        return self.cleaned_data["file"]


@admin.register(Reconciliation)
class ReconciliationAdmin(ScopedAdmin[Reconciliation]):
    roles = (FINANCE, MANAGER, COMPLIANCE, REGULATOR)
    menu = Entry("Money", "difference", title="Reconciliation", order=60)
    list_display = ("file_name", "result", "since", "until", "lines", "made_at")
    fields = ("result", "since", "until", "compared_kinds", "unread", "lines", "outcome", "made_at", "by", "file_hash")
    ordering = ("-made_at",)
    compared_kinds = column("Types compared", lambda run: ", ".join(run.kinds).capitalize())
    by = column("By", actor_name, "made_by")
    file_hash = column("SHA-256 of the file", code, "sha256")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Reconciliation]:
        return super().get_queryset(request).defer("findings", "all_findings")

    def result(self, run: Reconciliation) -> str:
        found = [
            badge(f"{count:,} {label}", "bad") for name, label in CATEGORIES.items() if (count := getattr(run, name))
        ]
        return joined(found, " ") or badge("Reconciled", "good")

    @admin.display(description="Lines reconciled")
    def outcome(self, run: Reconciliation) -> str:
        return f"{run.agreed:,}" + (f" ({run.not_compared:,} of other types left out)" if run.not_compared else "")

    @admin.display(description="Columns not read")
    def unread(self, run: Reconciliation) -> str:
        return ", ".join(run.findings.get("unread_columns", ())) or NOTHING


@button(
    Reconciliation,
    "Reconcile a statement",
    roles=(FINANCE, MANAGER, COMPLIANCE),
    form=StatementForm,
    on_list=True,
    template="reconciliation/form.html",
)
def upload(request: HttpRequest, row: None, data: dict[str, Any]) -> HttpResponseBase:
    """Compares the operator's statement with the ledger, line by line.

    It needs a column of transaction ids and one of amounts. No money moves.
    """
    result = reconcile(
        content=data["file"].read(),
        file_name=data["file"].name,
        operator=operator_of(request),
        first_day=data["first_day"],
        last_day=data["last_day"],
        time_zone=data["time_zone"],
        types=data["types"],
        hints=Hints.of(data, re.split("[,;]", data["words"])),
        **by_staff(request),
    )
    return redirect(url_of(result.kept))


def _cells(finding: Json) -> list[object]:
    line, transfer = finding["statement"], finding["ledger"]
    side = line or transfer
    booked_at = transfer and link(
        Transfer(pk=transfer["transfer"]), when(datetime.fromisoformat(transfer["created_at"]))
    )
    amount = money(side["amount"], side["currency"])
    place = line and line["place"]
    return [finding["id"] or None, place, booked_at, side["player_id"], side["kind"], amount, finding["note"] or None]


def _findings(name: str, request: HttpRequest, run: Reconciliation) -> str:
    headings = ("Id", "In the file", "Booked", "Player", "Type", "Amount", "Note")
    table = grid(headings, map(_cells, run.findings.get(name, ())))
    if getattr(run, name) <= MAX_SHOWN:
        return table
    rest = "Download the findings" if run.all_findings else "Reconcile the statement again"
    return callout(f"These are the first {MAX_SHOWN:,}. {rest} to get them all.") + table


for _name, _label in CATEGORIES.items():
    panel(Reconciliation, _label.capitalize())(partial(_findings, _name))
