"""The operator's own page."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from operators.admin.access import EVERYONE, operator_of
from operators.admin.base import ScopedAdmin
from operators.admin.display import url_of
from operators.admin.menu import Entry
from operators.models import Operator


@admin.register(Operator)
class OperatorAdmin(ScopedAdmin[Operator]):
    roles = EVERYONE
    operator_path = "pk"
    menu = Entry("Setup", "storefront", title="Operator", order=10)
    fields = ("name", "jurisdiction", "time_zone", "offered", "wallet", "created_at")

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return redirect(url_of(operator_of(request)))

    @admin.display(description="Currencies")
    def offered(self, operator: Operator) -> str:
        return ", ".join(operator.currencies)
