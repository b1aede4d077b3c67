"""Formats values for the back office. Whatever is not marked safe is escaped."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db.models import Model
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from operators.admin.paths import without_operator
from operators.models import Operator, OperatorKey, Staff
from operators.wallet_types import WALLET_TYPES

Tone = Literal["plain", "good", "info", "warning", "bad"]
NOTHING = "–"

_ACTORS = {
    "server": "Server",
    "player": "Player",
    "session": "Player",
    "timeout": "Server (the clock ran out)",
    "reaper": "Server (the session closed)",
    "staff": "Staff",
    "command": "Command line",
}


def full_name(staff: Staff) -> str:
    return staff.get_full_name() or staff.username


def actor_name(actor: str) -> str:
    kind, _, pk = actor.partition(":")
    if kind == "staff" and pk and (staff := Staff.objects.filter(pk=pk).first()):
        return full_name(staff)
    if kind == "key" and (key := OperatorKey.objects.filter(pk=pk).first()):
        return f"API key “{key.label}”"
    if kind in WALLET_TYPES:
        return WALLET_TYPES[kind].aggregator
    return _ACTORS.get(kind, actor)


def when(moment: datetime | None, operator: Operator | None = None) -> str:
    """Formats a time in the page's time zone. Outside a page, as in an email, pass the operator for its zone."""
    if moment is None:
        return NOTHING
    if operator:
        return date_format(moment.astimezone(ZoneInfo(operator.time_zone)), "j M Y, H:i T")
    return date_format(timezone.localtime(moment), "DATETIME_FORMAT")


def yes_no(value: bool) -> str:
    return "Yes" if value else "No"


def url_of(row: Model, button: str = "") -> str:
    name = f"admin:{row._meta.app_label}_{row._meta.model_name}"
    return reverse(f"{name}_button", args=[row.pk, button]) if button else reverse(f"{name}_change", args=[row.pk])


def public_url_of(row: Model) -> str:
    """Returns an absolute URL for an email. It names no operator, since the site finds that from the row."""
    return settings.PUBLIC_URL + without_operator(url_of(row))


def list_url(model: type[Model], **lookups: object) -> str:
    url = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
    return f"{url}?{urlencode(lookups)}" if lookups else url


def link(to: Model | str, text: object = None) -> SafeString:
    url = to if isinstance(to, str) else url_of(to)
    return format_html('<a class="office-link" href="{}">{}</a>', url, to if text is None else text)


def badge(text: object, tone: Tone = "plain") -> SafeString:
    return format_html('<span class="office-badge office-{}">{}</span>', tone, text)


def callout(text: object, tone: Tone = "info") -> SafeString:
    """Renders a coloured notice, or nothing if there is no text."""
    return format_html('<p class="office-callout office-{}">{}</p>', tone, text) if text else SafeString("")


def with_aside(value: object, aside: object) -> SafeString:
    """Shows the value with a line of small print under it."""
    return format_html('{} <small class="office-aside">{}</small>', value, aside)


def code(text: object) -> SafeString:
    """Shows an id or a hash in a fixed-width font."""
    return format_html('<span class="office-code">{}</span>', text)


def grid(headings: Sequence[str], rows: Iterable[Sequence[object]], *, empty: str = "", more: str = "") -> SafeString:
    """Renders a table, or the text in `empty` if there are no rows. `more` is the URL of the whole list."""
    rows = list(rows)
    if not rows and not empty:
        return SafeString("")
    return render_to_string("office/grid.html", {"headings": headings, "rows": rows, "empty": empty, "more": more})


def changes_grid(changes: Iterable[Sequence[object]]) -> SafeString:
    """Renders rows of a label, an old value and a new one."""
    return grid(("", "Old", "New"), changes)


def facts(pairs: Iterable[tuple[str, object]]) -> SafeString:
    """Renders pairs of a label and a value."""
    return render_to_string("office/facts.html", {"pairs": list(pairs)})


def joined(parts: Iterable[object], between: str = ", ") -> SafeString:
    return format_html_join(between, "{}", ((part,) for part in parts))


def stacked(*blocks: object) -> SafeString:
    return joined(blocks, "")
