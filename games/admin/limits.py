"""Table limits: default, scheduled and player limits, their history, and the buttons that change them."""

from datetime import datetime
from typing import Any, cast

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from games.admin.limits_form import LimitsForm
from games.models import LimitVersion, Table
from games.tables.models import SpecialLimit
from games.tables.proposals import (
    LimitChange,
    cancellation_changes,
    describe,
    limits_of,
    propose_cancellation,
    propose_limits,
)
from games.tables.specials import cancellation_reason, period_text, special_text
from games.tables.terms import terms_of
from operators.admin.access import COMPLIANCE, EVERYONE, MANAGER, may, staff_of
from operators.admin.base import ScopedAdmin
from operators.admin.buttons import button, panel
from operators.admin.display import actor_name, badge, callout, grid, joined, link, list_url, url_of, when, with_aside
from operators.admin.forms import ReasonForm
from operators.admin.menu import Entry
from operators.approvals.admin import sent_for_approval
from operators.approvals.staleness import second_person
from wallets.admin.money import money
from wallets.admin.players import RECENT
from wallets.models import Player

SETTERS = (MANAGER, COMPLIANCE)
MAX_SPECIALS_SHOWN = 100
_FORM: dict[str, Any] = {"roles": SETTERS, "form": LimitsForm, "template": "games/limits_form.html"}


def authors(actor: str, moment: datetime) -> str:
    second = second_person(requested_by=actor, made_at=moment)
    return actor_name(actor) + (f", approved by {actor_name(second)}" if second else "")


def in_use(table: Table) -> bool:
    return not table.retired_at


def span(version: LimitVersion) -> str:
    return joined((money(amount, version.currency) for amount in (version.min_bet, version.max_bet)), " to ")


def _special_of(version: LimitVersion) -> SpecialLimit | None:
    return getattr(version, "special", None)


def _span_before(version: LimitVersion) -> str | None:
    earlier = LimitVersion.objects.filter(table=version.table_id, currency=version.currency, number__lt=version.number)
    before = earlier.filter(special=None).order_by("-number").first()
    return span(before) if before else None


def _scope(version: LimitVersion) -> str:
    if not (special := _special_of(version)):
        return "Default"
    period = period_text(special.starts_at, special.ends_at, version.table)
    return joined([link(special.player) if special.player else "Everybody", period])


def _is_live(version: LimitVersion) -> bool:
    special = _special_of(version)
    return bool(special and special.is_live(timezone.now()))


def _is_replaced(version: LimitVersion) -> bool:
    return not _special_of(version) and terms_of(version.table).limits[version.currency] != version


def _may_restore(version: LimitVersion) -> bool:
    return _is_replaced(version) and in_use(version.table)


def _state(version: LimitVersion) -> str:
    if not (special := _special_of(version)):
        return badge("Replaced") if _is_replaced(version) else badge("Current", "good")
    if special.cancelled_by and special.closed_at:
        who, reason = authors(special.cancelled_by, special.closed_at), cancellation_reason(special)
        return with_aside(badge("Cancelled"), f"{when(special.closed_at)} by {who}: “{reason}”")
    if not _is_live(version):
        return badge("Ended")
    return badge("In force", "good") if special.holds_at(timezone.now()) else badge("Scheduled", "info")


@admin.register(LimitVersion)
class LimitVersionAdmin(ScopedAdmin[LimitVersion]):
    roles = EVERYONE
    operator_path = "table__operator_id"
    menu = Entry("Floor", "manage_history", title="Limit history", order=15)
    list_display = ("time", "table", "old", "new", "applies", "state", "who", "reason")
    list_filter = ("table",)
    fields = (*list_display, "chip_set")
    ordering = ("-created_at",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[LimitVersion]:
        return super().get_queryset(request).select_related("table__operator", "special__player")

    def title_of(self, version: LimitVersion) -> str:
        return f"{version.table}: {version}"

    def time(self, version: LimitVersion) -> str:
        return when(version.created_at)

    def old(self, version: LimitVersion) -> str | None:
        return _span_before(version)

    def new(self, version: LimitVersion) -> str:
        return span(version)

    def applies(self, version: LimitVersion) -> str:
        return _scope(version)

    @admin.display(description="Status")
    def state(self, version: LimitVersion) -> str:
        return _state(version)

    def who(self, version: LimitVersion) -> str:
        return authors(version.created_by, version.created_at)

    @admin.display(description="Chips")
    def chip_set(self, version: LimitVersion) -> str:
        return joined(money(chip, version.currency) for chip in version.chips)


@panel(Table, "Default limits", order=10)
def default_limits(request: HttpRequest, table: Table) -> str:
    may_change, rows, labels = may(request, SETTERS) and in_use(table), [], {}
    for currency, version in terms_of(table).limits.items():
        labels = describe(table, currency, limits_of(version))
        change = link(f"{url_of(table, 'change-limits')}?currency={currency}", "Change") if may_change else ""
        rows.append((currency, *labels.values(), change))
    return grid(("Currency", *labels, ""), rows, empty="None, so the table takes no bet.")


def _specials(request: HttpRequest, specials: QuerySet[SpecialLimit]) -> str:
    live = specials.filter(closed_at=None).exclude(ends_at__lte=timezone.now())
    found = live.select_related("version__table__operator", "player").order_by("starts_at")[: MAX_SPECIALS_SHOWN + 1]
    versions = [each.version for each in found]
    rows = [
        (
            link(version, span(version)),
            version.table,
            _scope(version),
            _state(version),
            link(url_of(version, "cancel"), "Cancel") if may(request, SETTERS) else "",
        )
        for version in versions[:MAX_SPECIALS_SHOWN]
    ]
    more = list_url(LimitVersion) if versions[MAX_SPECIALS_SHOWN:] else ""
    return grid(("Limits", "Table", "For", "Status", ""), rows, more=more)


@panel(Table, "Scheduled and player limits", order=15)
def table_specials(request: HttpRequest, table: Table) -> str:
    return _specials(request, table.special_limits.all())


@panel(Player, "Player limits at tables", order=40)
def player_specials(request: HttpRequest, player: Player) -> str:
    return _specials(request, player.special_limits.all())


@panel(Table, "Limit history", order=60)
def history(request: HttpRequest, table: Table) -> str:
    """A cancellation is a line of its own."""
    lines: list[tuple[datetime, LimitVersion, tuple[object, ...]]] = []
    for special in table.special_limits.exclude(cancelled_by="").order_by("-closed_at")[:RECENT]:
        version, moment = special.version, cast(datetime, special.closed_at)
        who, why = authors(special.cancelled_by, moment), cancellation_reason(special)
        lines.append((moment, version, (span(version), badge("Cancelled"), _scope(version), who, why, "")))
    for version in table.limit_versions.select_related("special").order_by("-created_at", "-number")[:RECENT]:
        restore = link(url_of(version, "revert"), "Restore") if may(request, SETTERS) and _may_restore(version) else ""
        who = authors(version.created_by, version.created_at)
        lines.append(
            (
                version.created_at,
                version,
                (_span_before(version), span(version), _scope(version), who, version.reason, restore),
            )
        )
    newest = sorted(lines, key=lambda line: line[0], reverse=True)[:RECENT]
    rows = [(link(version, when(moment)), *cells) for moment, version, cells in newest]
    more = list_url(LimitVersion, table__id__exact=table.id)
    return grid(("Time", "Old", "New", "Applies", "Who", "Why", ""), rows, more=more)


@button(Table, "Change limits", shown=in_use, **_FORM)
def change_limits(request: HttpRequest, row: object, data: dict[str, Any]) -> HttpResponse | str:
    change, now = data["change"], timezone.now()
    overridden = change.overridden(now)
    if approval := propose_limits(change=change, reason=data["reason"], actor=staff_of(request).actor, now=now):
        return sent_for_approval(request, approval)
    if overridden:
        messages.warning(request, overridden)
    return "The limits are saved."


@button(Table, "Change limits at several tables", on_list=True, **_FORM)
def change_many(request: HttpRequest, _: None, data: dict[str, Any]) -> HttpResponse | str:
    return change_limits(request, None, data)


@button(Player, "Player limits at a table", **_FORM)
def own_table_limits(request: HttpRequest, player: Player, data: dict[str, Any]) -> HttpResponse | str:
    return change_limits(request, player, data)


class RevertForm(ReasonForm):
    def change(self) -> LimitChange:
        return LimitChange(tables=[self.row.table], currency=self.row.currency, limits=limits_of(self.row))

    def introduction(self) -> str:
        return grid(("", "Now", "After"), self.change().old_against_new(timezone.now()))

    def clean(self) -> dict[str, Any]:
        return self.cleaned_data | {"change": self.change()}


@button(
    LimitVersion,
    "Restore",
    roles=SETTERS,
    form=RevertForm,
    shown=_may_restore,
    explain="If that raises the maximum bet, a second person must approve it.",
)
def revert(request: HttpRequest, version: LimitVersion, data: dict[str, Any]) -> HttpResponse | str:
    return change_limits(request, version, data)


class CancellationForm(ReasonForm):
    def introduction(self) -> str:
        special = self.row.special
        changes = grid(("", "Now", "After"), cancellation_changes(special, timezone.now()))
        return joined([callout(f"This cancels the {special_text(special)}."), changes], "")


@button(
    LimitVersion,
    "Cancel these limits",
    roles=SETTERS,
    form=CancellationForm,
    shown=_is_live,
    explain="If the limits that come back allow a higher bet, a second person must approve it.",
    danger=True,
)
def cancel(request: HttpRequest, version: LimitVersion, data: dict[str, Any]) -> HttpResponse | str:
    actor = staff_of(request).actor
    if approval := propose_cancellation(
        special=version.special, reason=data["reason"], actor=actor, now=timezone.now()
    ):
        return sent_for_approval(request, approval)
    return f"The {special_text(version.special)} are cancelled."
