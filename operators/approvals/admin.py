from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from operators.admin.access import COMPLIANCE, EVERYONE, FINANCE, MANAGER, SUPPORT, operator_of, staff_of
from operators.admin.base import ScopedAdmin
from operators.admin.buttons import Button, button, panel
from operators.admin.display import Tone, actor_name, badge, callout, grid, link, url_of
from operators.admin.forms import OfficeForm
from operators.admin.menu import Entry
from operators.admin.paths import with_operator
from operators.approvals.deciding import approve, has_role, staleness, turn_down, waiting_for, why_not
from operators.approvals.models import Approval

_TONES: dict[str, Tone] = {"pending": "warning", "approved": "good", "rejected": "bad"}
_DECIDERS = (MANAGER, COMPLIANCE, FINANCE, SUPPORT)  # each kind narrows these


def sent_for_approval(request: HttpRequest, approval: Approval) -> HttpResponse:
    """What a button answers with, once it has asked."""
    messages.success(request, "Sent for approval. Nothing changes until a second person approves it.")
    return redirect(url_of(approval))


def _waiting(request: HttpRequest) -> int:
    return len(waiting_for(operator=operator_of(request), staff=staff_of(request), now=timezone.now()))


@admin.register(Approval)
class ApprovalAdmin(ScopedAdmin[Approval]):
    roles = EVERYONE
    menu = Entry("", "approval", order=20, badge=_waiting)
    list_display = ("title", "state", "asked_by", "requested_at", "decider")
    list_filter = ("status",)
    ordering = ("-requested_at",)
    search_fields = ("title", "reason")
    search_help_text = "Words of the request or its reason"

    def get_fields(self, request: HttpRequest, obj: Approval | None = None) -> tuple[str, ...]:
        ending = ("expires_at",) if obj and obj.is_pending else ("decider", "decided_at", "note")
        return ("state", "asked_by", "requested_at", "reason", *ending, *(["concerns"] if obj and obj.link else []))

    def offers(self, request: HttpRequest, button: Button, row: Approval | None) -> bool:
        if not row or not super().offers(request, button, row):
            return False
        staff = staff_of(request)
        is_own = row.requested_by == staff.actor
        offered = {"accept": not why_not(row, staff), "reject": has_role(row, staff) and not is_own, "withdraw": is_own}
        return offered.get(button.slug, True)

    def state(self, approval: Approval) -> str:
        return badge(approval.get_status_display(), _TONES.get(approval.status, "plain"))

    def asked_by(self, approval: Approval) -> str:
        return actor_name(approval.requested_by)

    @admin.display(description="Decided by")
    def decider(self, approval: Approval) -> str | None:
        return actor_name(approval.decided_by) or None

    def concerns(self, approval: Approval) -> str:
        return link(with_operator(approval.link, approval.operator), "Open the page")


@panel(Approval, "Old against new")
def comparison(request: HttpRequest, approval: Approval) -> str:
    changes = grid(("", "Old", "New"), approval.changes)
    obstacle = approval.is_pending and (staleness(approval, timezone.now()) or why_not(approval, staff_of(request)))
    return callout(obstacle, "warning") + changes if obstacle else changes


class DecisionForm(OfficeForm):
    note = forms.CharField(max_length=500, required=False, help_text="For the asker, and the audit trail.")

    def introduction(self) -> str:
        return comparison(self.request, self.row)


class RejectionForm(OfficeForm):
    note = forms.CharField(label="Reason", max_length=500, help_text="For the asker, and the audit trail.")


@button(Approval, "Approve", roles=_DECIDERS, form=DecisionForm, shown=lambda approval: approval.is_pending)
def accept(request: HttpRequest, approval: Approval, data: dict[str, Any]) -> str:
    approve(approval=approval, staff=staff_of(request), note=data["note"], now=timezone.now())
    return "Approved, and the change is made."


@button(Approval, "Reject", roles=_DECIDERS, form=RejectionForm, shown=lambda each: each.is_pending, danger=True)
def reject(request: HttpRequest, approval: Approval, data: dict[str, Any]) -> str:
    turn_down(approval=approval, staff=staff_of(request), note=data["note"], now=timezone.now())
    return "Rejected. Nothing has changed."


@button(
    Approval,
    "Withdraw",
    roles=_DECIDERS,
    form=OfficeForm,
    shown=lambda approval: approval.is_pending,
    explain="Nothing changes, and it can be asked for again.",
)
def withdraw(request: HttpRequest, approval: Approval, data: dict[str, Any]) -> str:
    turn_down(approval=approval, staff=staff_of(request), note="", now=timezone.now())
    return "Withdrawn. Nothing has changed."
