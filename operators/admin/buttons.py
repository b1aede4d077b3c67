"""Buttons and panels. No row is edited in place: each change is a button, whose form calls one function.

Any app may add a button or a panel to the page of a model that it can import.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from django.db.models import Model
from django.http import HttpRequest
from django.http.response import HttpResponseBase

from operators.admin.access import EVERYONE, REGULATOR, Roles
from operators.admin.forms import OfficeForm, ReasonForm
from operators.approvals.models import Approval

# A button's function takes the request, the row and the form's cleaned data. It returns a message for the row's page,
# the request for approval that it has made, or a response of its own.
Act = Callable[[HttpRequest, Any, dict[str, Any]], str | Approval | HttpResponseBase]
Draw = Callable[[HttpRequest, Any], str]
AnAct = TypeVar("AnAct", bound=Act)
ADraw = TypeVar("ADraw", bound=Draw)


@dataclass(frozen=True, kw_only=True)
class Button:
    slug: str  # the last part of its URL; by default the function's name
    label: str
    roles: Roles
    act: Act
    form: type[OfficeForm] = ReasonForm
    shown: Callable[[Any], bool] | None = None  # which rows have it; by default all
    explain: str  # what its form says above the fields; by default the function's docstring
    danger: bool = False
    on_list: bool = False  # it is on the list's page, and its row is None
    reads_only: bool = False
    template: str = "office/form.html"


@dataclass(frozen=True)
class Panel:
    title: str
    roles: Roles
    order: int
    draw: Draw


BUTTONS: dict[type[Model], dict[str, Button]] = defaultdict(dict)
PANELS: dict[type[Model], list[Panel]] = defaultdict(list)


def button(model: type[Model], label: str, *, roles: Roles, slug: str = "", **options: Any) -> Callable[[AnAct], AnAct]:
    """Registers a function as a `Button`. Staff read its docstring on the form, and any Refusal that it raises."""
    if REGULATOR in roles and not options.get("reads_only"):
        raise ValueError(f"{label}: a regulator changes nothing")

    def register(act: AnAct) -> AnAct:
        name = slug or act.__name__.replace("_", "-")
        options.setdefault("explain", " ".join((act.__doc__ or "").split()))
        BUTTONS[model][name] = Button(slug=name, label=label, roles=roles, act=act, **options)
        return act

    return register


def panel(model: type[Model], title: str, *, roles: Roles = EVERYONE, order: int = 50) -> Callable[[ADraw], ADraw]:
    """Registers a box on each row's page. The function takes (request, row) and returns safe HTML, or "" for no box."""

    def register(draw: ADraw) -> ADraw:
        PANELS[model].append(Panel(title, roles, order, draw))
        PANELS[model].sort(key=lambda each: each.order)
        return draw

    return register
