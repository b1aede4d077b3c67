"""Pages that are not about one model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.template.response import TemplateResponse

from operators.admin.access import Roles, require
from operators.admin.display import url_of
from operators.admin.menu import Entry

View = TypeVar("View", bound=Callable[..., HttpResponseBase])


@dataclass(frozen=True)
class Page:
    route: str
    name: str
    title: str
    roles: Roles
    menu: Entry | None
    view: Callable[..., HttpResponseBase]

    def serve(self, request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        require(request, self.roles)
        return self.view(request, **arguments)


PAGES: list[Page] = []


def page(route: str, *, name: str, roles: Roles, title: str = "", menu: Entry | None = None) -> Callable[[View], View]:
    """Serves a view at /admin/@operator/`route`, as `admin:name`. It must show only `operator_of(request)`'s rows."""

    def register(view: View) -> View:
        PAGES.append(Page(route, name, title, roles, menu, view))
        return view

    return register


def show(request: HttpRequest, template: str, *, title: str, **context: Any) -> TemplateResponse:
    """Renders a template that extends `office/page.html`. `trail`, a list of (title, URL), gives the breadcrumbs."""
    return TemplateResponse(request, template, admin.site.each_context(request) | {"title": title} | context)


def show_secret(request: HttpRequest, row: Model, *, title: str, secret: str) -> TemplateResponse:
    """Shows a new secret in this response only, since a flash message would put it in a cookie."""
    return show(
        request, "operators/secret.html", title=title, trail=[(row, url_of(row))], secret=secret, back=url_of(row)
    )
