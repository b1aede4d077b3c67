"""“Submit again”: a request keeps the form that made it, so that nobody has to retype one that has ended."""

from contextlib import suppress

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string

from operators.admin.access import may, operator_of
from operators.admin.display import url_of
from operators.admin.forms import OfficeForm
from operators.admin.paths import with_operator, without_operator
from operators.approvals.kinds import Kind
from operators.approvals.models import Approval

_NOT_KEPT = ("csrfmiddlewaretoken", "confirm", "resubmits")


def sent_for_approval(request: HttpRequest, approval: Approval) -> HttpResponse:
    """Keeps the fields of the form that has just made this request, and redirects to the request's page."""
    fields = {name: values for name, values in request.POST.lists() if name not in _NOT_KEPT}
    approval.form = {"path": without_operator(request.path), "fields": fields}
    approval.save(update_fields=["form"])
    messages.success(request, "Sent for approval. Nothing changes until a second person approves it.")
    return redirect(url_of(approval))


def submit_again_button(request: HttpRequest, approval: Approval) -> str:
    """Renders a button that sends the stored fields to their own form, which checks them as it would new ones."""
    if not (approval.form and may(request, [approval.requester_role])):
        return ""
    action = with_operator(approval.form["path"], approval.operator)
    fields = approval.form["fields"] | {"resubmits": [approval.id]}
    return render_to_string("approvals/again.html", {"action": action, "fields": fields}, request)


def resubmitted(form: OfficeForm, kind: Kind) -> Approval | None:
    """Returns the request of this kind that the form once made, if “Submit again” has sent it back."""
    own = operator_of(form.request).approvals.filter(kind=kind.name, form__path=without_operator(form.request.path))
    with suppress(ValidationError):
        return own.filter(pk=form.data.get("resubmits", "")).first()
    return None
