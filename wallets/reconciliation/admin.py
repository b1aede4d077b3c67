from datetime import datetime
from functools import partial
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.utils import timezone
from unfold.widgets import UnfoldAdminFileFieldWidget

from events.formats import Json
from operators.admin.access import COMPLIANCE, FINANCE, MANAGER, REGULATOR, operator_of, staff_of
from operators.admin.base import ScopedAdmin
from operators.admin.buttons import button, panel
from operators.admin.display import actor_name, badge, callout, code, grid, joined, link, url_of, when
from operators.admin.forms import OfficeForm
from operators.admin.menu import Entry
from wallets.admin.money import money
from wallets.models import Transfer
from wallets.reconciliation.models import Reconciliation
from wallets.reconciliation.reconciling import MOST_KEPT, SORTS, reconcile
from wallets.reconciliation.statement import Hints

MOST_UPLOADED_BYTES = 10 * 2**20  # it is compared while the request waits


class StatementForm(OfficeForm):
    file = forms.FileField(label="Statement", widget=UnfoldAdminFileFieldWidget, help_text="CSV or XLSX.")
    first_day = forms.DateField(required=False, help_text="By default, that of its first transfer.")
    last_day = forms.DateField(required=False, help_text="By default, that of its last.")
    time_zone = forms.ChoiceField(
        label="Its days are in", choices=[("", "The operator's time zone"), ("UTC", "UTC")], required=False
    )
    units = forms.ChoiceField(
        label="Its amounts are written",
        choices=[("", "As it shows"), (".", "1,250.00"), (",", "1.250,00"), ("minor", "125000, in minor units")],
        required=False,
    )
    id_column = forms.CharField(label="Heading of the ids", required=False, help_text="If it is an unusual one.")
    amount_column = forms.CharField(label="Heading of the amounts", required=False, help_text="Likewise.")

    def prepare(self) -> None:
        self.files = self.request.FILES

    def clean_file(self) -> Any:
        if self.cleaned_data["file"].size > MOST_UPLOADED_BYTES:
            raise forms.ValidationError("It is larger than 10 MiB. Split it, or use the `reconcile` command.")
        return self.cleaned_data["file"]


@admin.register(Reconciliation)
class ReconciliationAdmin(ScopedAdmin[Reconciliation]):
    roles = (FINANCE, MANAGER, COMPLIANCE, REGULATOR)
    menu = Entry("Money", "difference", title="Reconciliation", order=60)
    list_display = ("file_name", "result", "since", "until", "lines", "made_at")
    fields = ("result", "since", "until", "compared_kinds", "lines", "agreed", "made_at", "by", "file_hash")
    ordering = ("-made_at",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Reconciliation]:
        return super().get_queryset(request).defer("findings")

    def result(self, run: Reconciliation) -> str:
        found = [badge(f"{count:,} {sort}", "bad") for sort in SORTS if (count := getattr(run, sort))]
        return joined(found, " ") or badge("Agrees", "good")

    @admin.display(description="Looked for")
    def compared_kinds(self, run: Reconciliation) -> str:
        return ", ".join(run.kinds).capitalize()

    def by(self, run: Reconciliation) -> str:
        return actor_name(run.made_by)

    @admin.display(description="SHA-256 of the file")
    def file_hash(self, run: Reconciliation) -> str:
        return code(run.sha256)


@button(
    Reconciliation,
    "Reconcile a statement",
    roles=(FINANCE, MANAGER, COMPLIANCE),
    form=StatementForm,
    on_list=True,
    explain="Compares the operator's statement with the ledger, line by line. It needs a column of transaction ids "
    "and one of amounts. No money moves.",
    template="reconciliation/form.html",
)
def upload(request: HttpRequest, row: None, data: dict[str, Any]) -> HttpResponseBase:
    columns = {role: data[f"{role}_column"] for role in ("id", "amount") if data[f"{role}_column"]}
    is_minor = data["units"] == "minor"
    result = reconcile(
        content=data["file"].read(),
        file_name=data["file"].name,
        operator=operator_of(request),
        first_day=data["first_day"],
        last_day=data["last_day"],
        time_zone=data["time_zone"],
        hints=Hints(columns, "" if is_minor else data["units"], is_minor),
        actor=staff_of(request).actor,
        now=timezone.now(),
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
    return [code(finding["id"]), place, booked_at, side["player_id"], side["kind"], amount, finding["note"] or None]


def _findings(sort: str, request: HttpRequest, run: Reconciliation) -> str:
    table = grid(("Id", "In the file", "Booked", "Player", "Kind", "Amount", "Note"), map(_cells, run.findings[sort]))
    if getattr(run, sort) <= MOST_KEPT:
        return table
    return callout(f"These are the first {MOST_KEPT:,}. The `reconcile` command lists them all.") + table


for _sort, _title in SORTS.items():
    panel(Reconciliation, _title)(partial(_findings, _sort))
