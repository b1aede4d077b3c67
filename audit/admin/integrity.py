"""What integrity monitoring last found. The log is shared by every operator, so the page shows no place in it."""

from datetime import timedelta

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils import timezone

from audit.integrity.alerts import open_failures
from audit.integrity.code_check import check_code
from audit.integrity.monitoring import start_full_check
from audit.log.keys import public_keys
from audit.models import Checkpoint, IntegrityCheck
from audit.reports.admin.tiles import Tile, tile
from core.errors import Refusal
from operators.admin.access import COMPLIANCE, MANAGER, REGULATOR, by_staff, may, operator_of, require
from operators.admin.display import Tone, badge, facts, grid, link, when
from operators.admin.menu import Entry
from operators.admin.pages import page, show

Scope = IntegrityCheck.Scope

READERS, CHECKERS = (MANAGER, COMPLIANCE, REGULATOR), (MANAGER, COMPLIANCE)
MAX_FAILURES_SHOWN = 20
_HAS_ALERTS = "See the failed checks below."
_OVERDUE_AFTER = {Scope.NEW: timedelta(minutes=10), Scope.CODE: timedelta(hours=25)}


def _checks(request: HttpRequest) -> list[IntegrityCheck]:
    """Returns the checks as this operator should see them: an open alert for a failure marks them as failed too."""
    found = IntegrityCheck.objects.in_bulk()
    new, full, code = (found.get(scope) or IntegrityCheck(scope=scope) for scope in Scope)
    if open_failures(operator_of(request)).exists():
        for check in (new, full):
            check.fault = check.fault or _HAS_ALERTS
    return [new, full, code]


def _status(check: IntegrityCheck) -> tuple[str, Tone]:
    if check.fault:
        return "Failed", "bad"
    if not check.checked_at:
        return "Not checked yet", "warning"
    if (late := _OVERDUE_AFTER.get(Scope(check.scope))) and check.checked_at + late < timezone.now():
        return "Overdue", "warning"
    if check.scope == Scope.CODE and not settings.APPROVED_MANIFEST:
        return "None approved", "warning"
    return "Verified", "good"


def _progress(check: IntegrityCheck, sealed: int) -> str:
    is_at_a_break = check.fault not in ("", _HAS_ALERTS)
    if check.scope != Scope.FULL or is_at_a_break or not (check.requested_at or check.next_leaf):
        return ""
    return f"Running, {min(99, 100 * check.next_leaf // max(sealed, 1))}%"


def _start_full_check(request: HttpRequest) -> None:
    try:
        start_full_check(operator=operator_of(request), **by_staff(request))
    except Refusal as refusal:
        messages.warning(request, refusal.detail)
    else:
        messages.success(request, "The full check starts within a minute. Whatever fails raises an alert.")


def _verify_software(request: HttpRequest) -> None:
    result = check_code(**by_staff(request))
    level = messages.SUCCESS if result.outcome == "approved" else messages.WARNING
    words = {"approved": "is the approved code", "differs": "is NOT the approved code"}
    said = words.get(result.outcome, "has no approved manifest to be compared with")
    messages.add_message(request, level, f"The installed code {said}. Its digest is {result.digest}.")


@page(
    "integrity/",
    name="integrity",
    title="Integrity",
    roles=READERS,
    menu=Entry("Compliance", "verified_user", order=20),
)
def integrity(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        require(request, CHECKERS)
        if request.POST.get("check") == "full":
            _start_full_check(request)
        else:
            _verify_software(request)
        return HttpResponseRedirect(request.path)
    newest = Checkpoint.objects.order_by("number").last()
    sealed = newest.size if newest else 0
    checks = [
        (check, badge(*_status(check)), when(check.checked_at), _progress(check, sealed), check.fault)
        for check in _checks(request)
    ]
    failures = [(link(each), when(each.raised_at)) for each in open_failures(operator_of(request))[:MAX_FAILURES_SHOWN]]
    log = [("Events sealed", f"{newest.size:,}"), ("Last sealed", when(newest.signed_at))] if newest else []
    return show(
        request,
        "audit/integrity.html",
        title="Integrity",
        checks=grid(("What is checked", "Status", "Last finished", "Progress", "Finding"), checks),
        failures=grid(("Alert", "Raised"), failures),
        log=facts(log),
        key=public_keys()[0],
        public_url=settings.PUBLIC_URL,
        may_check=may(request, CHECKERS),
    )


@tile(order=50)
def audit_trail(request: HttpRequest) -> Tile | None:
    if not may(request, READERS):
        return None
    checks = _checks(request)
    worst = next((check for check in checks if check.fault), checks[0])
    word, tone = _status(worst)
    note = f"at {timezone.localtime(worst.checked_at):%H:%M}" if worst.checked_at and tone == "good" else ""
    return Tile("Audit log", word, reverse("admin:integrity"), tone, note)
