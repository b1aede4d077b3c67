"""Requesting a certification pack on a rule version's page, and downloading it."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header

from audit.certification.models import Pack
from audit.certification.packs import export_pack, request_pack
from games.models import RuleVersion, Table
from operators.admin.access import COMPLIANCE, MANAGER, REGULATOR, by_staff
from operators.admin.base import ScopedAdmin, column
from operators.admin.buttons import button, panel
from operators.admin.display import Tone, actor_name, badge, callout, grid, link, url_of, when
from operators.admin.forms import OfficeForm
from operators.admin.menu import Entry

READERS = (MANAGER, COMPLIANCE, REGULATOR)
_TONES: dict[str, Tone] = {Pack.Status.WAITING: "info", Pack.Status.READY: "good"}


def _status(pack: Pack) -> str:
    return badge(pack.get_status_display(), _TONES.get(pack.status, "bad"))


@admin.register(Pack)
class PackAdmin(ScopedAdmin[Pack]):
    roles = READERS
    operator_path = "rule_version__table__operator_id"
    menu = Entry("Compliance", "science", order=65)
    list_display = ("name", "status_badge", "requested_at", "requester")
    fields = ("status_badge", "rule_version", "requested_at", "requester", "seed", "sha256")
    ordering = ("-requested_at",)
    name = column("Name", str)
    status_badge = column("Status", _status)
    requester = column("Requested by", actor_name, "requested_by")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Pack]:
        return super().get_queryset(request).select_related("rule_version__table").defer("archive")


_EXPLAIN = (
    "One PDF with plots, and its data, for a test lab: the rules, the exact and simulated RTP, optimal strategy, "
    "tests of the shuffle, and the code manifest. It is not a certificate. It takes a worker a minute or two."
)


@button(RuleVersion, "Make a certification pack", roles=(MANAGER, COMPLIANCE), form=OfficeForm, explain=_EXPLAIN)
def make_pack(request: HttpRequest, version: RuleVersion, data: dict[str, Any]) -> HttpResponse:
    return redirect(url_of(request_pack(version=version, **by_staff(request))))


class PackForm(OfficeForm):
    table = forms.ModelChoiceField(Table.objects.order_by("name"), help_text="The pack is of its rules in force.")


@button(Pack, "Make a certification pack", roles=(MANAGER, COMPLIANCE), form=PackForm, explain=_EXPLAIN, on_list=True)
def add(request: HttpRequest, _: None, data: dict[str, Any]) -> HttpResponse:
    return make_pack(request, data["table"].rule_versions.latest("number"), data)


@button(Pack, "Download", roles=READERS, form=OfficeForm, shown=lambda pack: bool(pack.sha256), reads_only=True)
def download(request: HttpRequest, pack: Pack, data: dict[str, Any]) -> HttpResponse:
    """A ZIP file with the PDF and its data. The download is recorded in the audit log."""
    version = pack.rule_version
    name = f"{version.table.slug}-rules-{version.number}-pack-{pack.seed}.zip"
    content = export_pack(pack=pack, **by_staff(request))
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(content, content_type="application/zip", headers=headers)


@panel(Pack, "Progress")
def progress(request: HttpRequest, pack: Pack) -> str:
    if pack.status == Pack.Status.WAITING:
        return render_to_string("certification/waiting.html", {"pack": pack})
    return callout("The worker's log has the cause.", "bad") if pack.status == Pack.Status.BROKEN else ""


@panel(RuleVersion, "Certification packs", roles=READERS, order=70)
def packs(request: HttpRequest, version: RuleVersion) -> str:
    rows = [
        (link(pack, f"Pack {pack.seed}"), _status(pack), when(pack.requested_at), actor_name(pack.requested_by))
        for pack in version.packs.defer("archive").order_by("-seed")
    ]
    return grid(("Pack", "Status", "Requested", "Requested by"), rows)
