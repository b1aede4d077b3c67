"""The list of disputes, and the head of each one's page."""

from typing import Any

from django.contrib import admin
from django.db.models import Case, F, QuerySet, When
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format

from audit.disputes.deadlines import is_overdue
from audit.disputes.models import Dispute
from audit.reports.days import day_of
from operators.admin.access import EVERYONE, operator_of, staff_of
from operators.admin.base import ScopedAdmin, column
from operators.admin.display import NOTHING, Tone, actor_name, badge, joined, link, when
from operators.admin.lists import DaysFilter
from operators.admin.menu import Entry

_TONES: dict[str, Tone] = {"open": "info", "refunded": "good", "voided": "good"}


def open_disputes(request: HttpRequest) -> QuerySet[Dispute]:
    return operator_of(request).disputes.filter(status=Dispute.Status.OPEN)


def status_badge(dispute: Dispute) -> str:
    if dispute.awaits_approval:
        return badge("Pending approval", "warning")
    return badge(dispute.get_status_display(), _TONES.get(dispute.status, "plain"))


def outcome_of(dispute: Dispute) -> str:
    if original := dispute.duplicate_of:
        return joined(["Duplicate of", link(original)], " ")
    return dispute.get_outcome_display() or NOTHING


def received_date_of(dispute: Dispute) -> str:
    return date_format(dispute.received_on, "j M Y")


def due_date_of(dispute: Dispute) -> str:
    day = date_format(dispute.due_on, "j M Y")
    return joined([day, badge("Overdue", "bad")], " ") if is_overdue(dispute, timezone.now()) else day


class QueueFilter(admin.SimpleListFilter):
    title = parameter_name = "queue"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("mine", "Mine"), ("unowned", "Without an owner"), ("overdue", "Overdue")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Dispute]) -> QuerySet[Dispute]:
        conditions: dict[str | None, dict[str, object]] = {
            "mine": {"owner": staff_of(request)},
            "unowned": {"owner": None},
            "overdue": {"due_on__lt": day_of(timezone.now(), operator_of(request))},
        }
        condition = conditions.get(self.value())
        return queryset.filter(status=Dispute.Status.OPEN, **condition) if condition else queryset


@admin.register(Dispute)
class DisputeAdmin(ScopedAdmin[Dispute]):
    roles = EVERYONE
    menu = Entry("Compliance", "gavel", order=2, badge=lambda request: open_disputes(request).count())
    change_list_template = "disputes/list.html"
    list_display = ("dispute", "player", "state", "result", "owned_by", "received", "due", "reference")
    list_filter = (QueueFilter, "status", "outcome", ("opened_at", DaysFilter))
    list_select_related = ("operator", "player", "owner", "approval", "duplicate_of")
    lookups = ("player",)
    fields = ("player", "state", "result", "owned_by", "received", "due", "opened", "reference")
    search_fields = ("number__exact", "player__external_id__exact", "reference", "rounds__id__exact", "id__exact")
    search_help_text = "Dispute number, player id, round id or reference"
    dispute = column("Dispute", str)
    state = column("Status", status_badge)
    result = column("Outcome", outcome_of)
    received = column("Complaint received", received_date_of)
    due = column("Due", due_date_of)
    opened = column("Opened", when, "opened_at")

    def get_ordering(self, request: HttpRequest) -> list[Any]:
        """Puts the open disputes first, with the most urgent at the top."""
        return [Case(When(status=Dispute.Status.OPEN, then=F("due_on"))).asc(nulls_last=True), "-number"]

    def search(self, request: HttpRequest, rows: QuerySet[Dispute], term: str) -> QuerySet[Dispute]:
        words = term.split()
        term = words[1] if len(words) == 2 and words[0].lower() in ("dispute", "case") else term
        return rows.filter(pk__in=super().search(request, rows, term).values("pk"))

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return super().changelist_view(request, {"finder": reverse("admin:find_round")})

    def title_of(self, dispute: Dispute) -> str:
        return f"{dispute}: {dispute.player}"

    @admin.display(description="Owner")
    def owned_by(self, dispute: Dispute) -> str:
        return actor_name(dispute.owner.actor) if dispute.owner else "Nobody yet"
