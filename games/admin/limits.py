"""Table limits: those in force, periods and players' own, their history, and the buttons that change them."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from games.admin.limits_form import LimitsForm
from games.models import LimitVersion, Table
from games.models.tables import Version
from games.tables.models import SpecialLimit
from games.tables.proposals import LimitChange, describe, limits_of, propose_cancellation, propose_limits
from games.tables.specials import period_text
from games.tables.terms import terms_of
from operators.admin.access import COMPLIANCE, EVERYONE, MANAGER, may, staff_of
from operators.admin.base import ScopedAdmin
from operators.admin.buttons import button, panel
from operators.admin.display import actor_name, badge, grid, joined, link, list_url, url_of, when
from operators.admin.forms import ReasonForm
from operators.admin.menu import Entry
from operators.approvals.admin import sent_for_approval
from operators.approvals.deciding import second_person
from wallets.admin.money import money
from wallets.admin.players import RECENT
from wallets.models import Player

SETTERS = (MANAGER, COMPLIANCE)
MOST_SPECIALS_SHOWN = 100
_FORM: dict[str, Any] = {"roles": SETTERS, "form": LimitsForm, "template": "games/limits_form.html"}


def authors(version: Version) -> str:
    second = second_person(requested_by=version.created_by, made_at=version.created_at)
    return actor_name(version.created_by) + (f", approved by {actor_name(second)}" if second else "")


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
        return "Standing"
    period = period_text(special.starts_at, special.ends_at, version.table)
    return joined([link(special.player) if special.player else "Everybody", period])


def _is_live(version: LimitVersion) -> bool:
    special = _special_of(version)
    return bool(special and not special.closed_at and special.overlaps(timezone.now(), None))


def _is_replaced(version: LimitVersion) -> bool:
    return not _special_of(version) and terms_of(version.table).limits[version.currency] != version


def _state(version: LimitVersion) -> str:
    if not (special := _special_of(version)):
        return badge("Replaced") if _is_replaced(version) else badge("Current", "good")
    if not _is_live(version):
        return badge("Cancelled" if special.cancelled_by else "Ended")
    return badge("In force", "good") if special.holds_at(timezone.now()) else badge("Planned", "info")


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

    def state(self, version: LimitVersion) -> str:
        return _state(version)

    def who(self, version: LimitVersion) -> str:
        return authors(version)

    @admin.display(description="Chips")
    def chip_set(self, version: LimitVersion) -> str:
        return joined(money(chip, version.currency) for chip in version.chips)


@panel(Table, "Standing limits", order=10)
def standing(request: HttpRequest, table: Table) -> str:
    rows = [
        (
            currency,
            *describe(table, currency, limits_of(version)).values(),
            link(f"{url_of(table, 'change-limits')}?currency={currency}", "Change") if may(request, SETTERS) else "",
        )
        for currency, version in terms_of(table).limits.items()
    ]
    headings = ("Currency", "Least bet", "Greatest bet", "Chips", "Worst-case payout to a player", "")
    return grid(headings, rows, empty="None, so the table takes no bet.")


def _specials(request: HttpRequest, specials: QuerySet[SpecialLimit]) -> str:
    live = specials.filter(closed_at=None).exclude(ends_at__lte=timezone.now())
    found = live.select_related("version__table__operator", "player").order_by("starts_at")[: MOST_SPECIALS_SHOWN + 1]
    versions = [each.version for each in found]
    rows = [
        (
            link(version, span(version)),
            version.table,
            _scope(version),
            _state(version),
            link(url_of(version, "cancel"), "Cancel") if may(request, SETTERS) else "",
        )
        for version in versions[:MOST_SPECIALS_SHOWN]
    ]
    more = list_url(LimitVersion) if versions[MOST_SPECIALS_SHOWN:] else ""
    return grid(("Limits", "Table", "For", "State", ""), rows, more=more)


@panel(Table, "Limits for a period or a player", order=15)
def table_specials(request: HttpRequest, table: Table) -> str:
    return _specials(request, table.special_limits.all())


@panel(Player, "Own table limits", order=40)
def player_specials(request: HttpRequest, player: Player) -> str:
    return _specials(request, player.special_limits.all())


@panel(Table, "Limit history", order=60)
def history(request: HttpRequest, table: Table) -> str:
    rows = [
        (
            link(each, when(each.created_at)),
            _span_before(each),
            span(each),
            _scope(each),
            authors(each),
            each.reason,
            link(url_of(each, "revert"), "Go back to these") if may(request, SETTERS) and _is_replaced(each) else "",
        )
        for each in table.limit_versions.select_related("special").order_by("-created_at", "-number")[:RECENT]
    ]
    more = list_url(LimitVersion, table__id__exact=table.id)
    return grid(("Time", "Old", "New", "Applies", "Who", "Why", ""), rows, more=more)


@button(Table, "Change limits", **_FORM)
def change_limits(request: HttpRequest, row: object, data: dict[str, Any]) -> HttpResponse | str:
    actor = staff_of(request).actor
    if approval := propose_limits(change=data["change"], reason=data["reason"], actor=actor, now=timezone.now()):
        return sent_for_approval(request, approval)
    return "The limits are saved."


@button(Table, "Change limits at several tables", on_list=True, **_FORM)
def change_many(request: HttpRequest, _: None, data: dict[str, Any]) -> HttpResponse | str:
    return change_limits(request, None, data)


@button(Player, "Own table limits", **_FORM)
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
    "Go back to these limits",
    roles=SETTERS,
    form=RevertForm,
    shown=_is_replaced,
    explain="If that raises the greatest bet, a second person must approve it.",
)
def revert(request: HttpRequest, version: LimitVersion, data: dict[str, Any]) -> HttpResponse | str:
    return change_limits(request, version, data)


@button(
    LimitVersion,
    "Cancel these limits",
    roles=SETTERS,
    shown=_is_live,
    explain="If the limits that come back allow a greater bet, a second person must approve it.",
    danger=True,
)
def cancel(request: HttpRequest, version: LimitVersion, data: dict[str, Any]) -> HttpResponse | str:
    actor = staff_of(request).actor
    if approval := propose_cancellation(
        special=version.special, reason=data["reason"], actor=actor, now=timezone.now()
    ):
        return sent_for_approval(request, approval)
    return "The limits are cancelled."
