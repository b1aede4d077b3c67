"""The admin site. A staff member works for one operator at a time, and reads every time in that operator's zone."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.response import SimpleTemplateResponse
from django.urls import URLPattern, URLResolver, path, reverse
from django.utils import timezone
from unfold.settings import get_config

from config.admin.theme import UNFOLD
from operators.admin.access import choose_operator, may, operator_of, operators_of, staff_of
from operators.admin.base import ScopedAdmin
from operators.admin.menu import SECTIONS, Entry
from operators.admin.pages import PAGES
from operators.staff import entrance
from operators.staff.logins import note
from operators.staff.two_factor import GAVE_CODE, has_two_factor

if TYPE_CHECKING:
    from django.contrib.admin import AdminSite
else:
    from unfold.sites import UnfoldAdminSite as AdminSite


def _second_factor_page(request: HttpRequest) -> HttpResponse | None:
    """Where this session must go first: to give its code, or to set up a second factor."""
    if request.session.get(GAVE_CODE) or request.path == reverse("admin:logout"):
        return None
    if has_two_factor(staff_of(request)):
        return redirect_to_login(request.get_full_path())
    must_set_up = settings.TWO_FACTOR_REQUIRED and request.path != reverse("admin:two-factor")
    return redirect("admin:two-factor") if must_set_up else None


class OfficeSite(AdminSite):
    index_title = "Home"

    def has_permission(self, request: HttpRequest) -> bool:
        return super().has_permission(request) and bool(operators_of(request))

    def admin_view(self, view: Callable[..., Any], cacheable: bool = False) -> Callable[..., Any]:  # type: ignore[override]
        @wraps(view)
        def in_operators_zone(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
            request.current_app = self.name
            if detour := _second_factor_page(request):
                return detour
            try:
                with timezone.override(operator_of(request).time_zone):
                    response = view(request, *args, **kwargs)
                    return response.render() if isinstance(response, SimpleTemplateResponse) else response
            except PermissionDenied:
                return self._refused(request, 403, "Not for your role", "Ask a manager if you need this page.")
            except Http404:
                return self._refused(request, 404, "Not found", f"{operator_of(request)} has nothing at this address.")

        return super().admin_view(in_operators_zone, cacheable)

    def get_urls(self) -> list[URLPattern | URLResolver]:
        pages = [path(page.route, self.admin_view(page.serve), name=page.name) for page in PAGES]
        switch = path("operator/<slug:slug>/", self.admin_view(self.switch), name="switch")
        join = path("join/<slug:token>/", entrance.join_page, name="join")
        return [*pages, switch, join, *super().get_urls()]

    def register(self, model_or_iterable: Any, admin_class: Any = None, **options: Any) -> None:
        """Libraries register pages of their own, which know nothing of operators and would show second factors."""
        if admin_class and issubclass(admin_class, ScopedAdmin):
            super().register(model_or_iterable, admin_class, **options)

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return entrance.login_page(request)

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> Any:
        with transaction.atomic():
            old = staff_of(request).password
            response = super().password_change(request, extra_context)
            if staff_of(request).password != old:
                note(staff_of(request), "password.changed", now=timezone.now())
        return response

    def switch(self, request: HttpRequest, slug: str) -> HttpResponse:
        for operator in operators_of(request):
            if operator.slug == slug:
                choose_operator(request, operator)
                return redirect("admin:index")
        raise Http404

    def app_index(self, request: HttpRequest, app_label: str, extra_context: Any = None) -> Any:
        """The sidebar is arranged by task, so Django's page for each app has no use."""
        return redirect("admin:index")

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        context = super().each_context(request)
        if self.has_permission(request):
            operator = operator_of(request)
            others = [
                {"title": other.name, "icon": "swap_horiz", "link": reverse("admin:switch", args=[other.slug])}
                for other in operators_of(request)
                if other != operator
            ]
            context |= {"operator": operator, "site_subheader": operator.name, "site_dropdown": others}
        return context

    def get_sidebar_list(self, request: HttpRequest) -> list[dict[str, Any]]:
        entries = sorted(self._entries(request), key=lambda each: (each[0].order, each[1]))
        here = max((link for _, _, link in entries if request.path.startswith(link)), key=len, default=None)
        if here == reverse("admin:index") != request.path:
            here = None
        badges = {link: entry.badge and entry.badge(request) for entry, _, link in entries}
        links = {section: [link for entry, _, link in entries if entry.section == section] for section in SECTIONS}
        return [
            {
                "title": section,
                "collapsible": section not in ("", "Floor") and not any(badges[link] for link in links[section]),
                "items": [
                    {
                        "title": title,
                        "icon": entry.icon,
                        "link": link,
                        "active": link == here,
                        "has_permission": True,
                        "badge": badges[link],
                    }
                    for entry, title, link in entries
                    if entry.section == section
                ],
            }
            for section in SECTIONS
        ]

    def _refused(self, request: HttpRequest, status: int, title: str, lead: str) -> HttpResponse:
        look = {"site_title": "Cutcard", "styles": UNFOLD["STYLES"], "colors": get_config()["COLORS"]}
        return render(request, "office/refused.html", look | {"title": title, "lead": lead}, status=status)

    def _entries(self, request: HttpRequest) -> list[tuple[Entry, str, str]]:
        entries = [
            (page.menu, page.menu.title or page.title, reverse(f"admin:{page.name}"))
            for page in PAGES
            if page.menu and may(request, page.roles)
        ]
        for model, model_admin in self._registry.items():
            if (entry := getattr(model_admin, "menu", None)) and model_admin.has_view_permission(request):
                link = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
                entries.append((entry, model_admin.list_title, link))  # type: ignore[attr-defined]
        return entries
