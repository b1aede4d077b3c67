"""The pages that request a report's file, list the requested files and download one."""

from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.utils import timezone

from audit.reports.admin.filters import selection_in
from audit.reports.admin.links import READERS
from audit.reports.files.exports import download, exports_of, find_export, request_export
from audit.reports.files.formats import FORMATS
from audit.reports.kinds.catalogue import REPORTS
from audit.reports.models import Export
from core.errors import Refusal
from operators.admin.access import operator_of, staff_of
from operators.admin.menu import Entry
from operators.admin.pages import page, show

MAX_LISTED = 50


@page(
    "reports/downloads/",
    name="downloads",
    title="Downloads",
    roles=READERS,
    menu=Entry("Reports", "download", order=90),
)
def downloads(request: HttpRequest) -> HttpResponseBase:
    if request.method == "POST":
        return _start_export(request)
    own = exports_of(operator=operator_of(request), requester=staff_of(request).actor, now=timezone.now())
    exports = list(own[:MAX_LISTED])
    busy = any(export.due_at for export in exports)
    return show(request, "reports/downloads.html", title="Downloads", exports=exports, busy=busy)


@page("reports/downloads/<uuid:id>/", name="download", roles=READERS)
def fetch(request: HttpRequest, id: UUID) -> HttpResponseBase:
    operator, actor = operator_of(request), staff_of(request).actor
    try:
        return download(find_export(operator=operator, id=id, requester=actor, now=timezone.now()))
    except Refusal:
        raise Http404 from None


def _start_export(request: HttpRequest) -> HttpResponseBase:
    report, format, now = REPORTS.get(request.POST.get("report", "")), request.POST.get("format"), timezone.now()
    if not report or format not in FORMATS:
        messages.error(request, "Choose a report first, then CSV or Excel.")
        return redirect("admin:downloads")
    try:
        selection = selection_in(request.POST, report, operator_of(request), now)
        export = request_export(
            report=report, selection=selection, format=format, actor=staff_of(request).actor, now=now
        )
    except Refusal as refusal:
        messages.error(request, refusal.detail)
        return redirect("admin:downloads")
    return download(export) if export.status == Export.Status.READY else redirect("admin:downloads")
