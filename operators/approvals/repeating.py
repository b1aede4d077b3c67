"""Asking for approval from a route that is safe to repeat."""

from typing import Any

from operators.approvals.deciding import request_approval
from operators.approvals.models import Approval
from operators.refusals import Refusal


def request_approval_once(**request: Any) -> Approval:
    """As `request_approval`, but where the same change is pending already, that request is the result."""
    try:
        return request_approval(**request)
    except Refusal as refusal:
        if refusal.code != "already_requested":
            raise
    twins = Approval.objects.filter(operator=request["operator"], kind=request["kind"].name, payload=request["payload"])
    return twins.latest("requested_at")
