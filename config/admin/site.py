"""The admin site. A staff member works for one operator at a time, and reads every time in that operator's zone."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import SimpleTemplateResponse
from django.urls import URLPattern, URLResolver, path, reverse
from django.utils import timezone

from operators.admin.access import choose_operator, may, operator_of, operators_of
from operators.admin.menu import SECTIONS, Entry
from operators.admin.pages import PAGES

if TYPE_CHECKING:
    from django.contrib.admin import AdminSite
else:
    from unfold.sites import UnfoldAdminSite as AdminSite


class OfficeSite(AdminSite):
    index_title = "Home"

    def has_permission(self, request: HttpRequest) -> bool:
        return super().has_permission(request) and bool(operators_of(request))

    def admin_view(self, view: Callable[..., Any], cacheable: bool = False) -> Callable[..., Any]:  # type: ignore[override]
        @wraps(view)
        def in_operators_zone(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
            request.current_app = self.name
            with timezone.override(operator_of(request).time_zone):
                response = view(request, *args, **kwargs)
                return response.render() if isinstance(response, SimpleTemplateResponse) else response

        return super().admin_view(in_operators_zone, cacheable)

    def get_urls(self) -> list[URLPattern | URLResolver]:
        pages = [path(page.route, self.admin_view(page.serve), name=page.name) for page in PAGES]
        switch = path("operator/<slug:slug>/", self.admin_view(self.switch), name="switch")
        return [*pages, switch, *super().get_urls()]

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
        return [
            {
                "title": section,
                "items": [
                    {
                        "title": title,
                        "icon": entry.icon,
                        "link": link,
                        "active": link == here,
                        "has_permission": True,
                        "badge": entry.badge and entry.badge(request),
                    }
                    for entry, title, link in entries
                    if entry.section == section
                ],
            }
            for section in SECTIONS
        ]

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
