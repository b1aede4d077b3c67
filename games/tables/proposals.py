"""Changes of limits as staff and the operator's API request them. Whatever raises a maximum bet needs four eyes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from django.db import transaction

from core.errors import Invalid
from core.formats import Json, timestamp_or_none
from core.money import format_money
from games.models import LimitVersion, Table
from games.tables.changes import Limits, change_limits, limit_faults, lock, require_in_use
from games.tables.conflicts import APPROVERS, latest_change, refusal_of
from games.tables.exposure import exposure_of
from games.tables.forecast import Forecast
from games.tables.models import SpecialLimit
from games.tables.specials import cancel_special, check_special, set_special, special_text
from games.tables.terms import terms_of
from operators.admin.display import list_url, url_of
from operators.approvals.deciding import Change, request_approval
from operators.approvals.kinds import Kind, register
from operators.approvals.models import Approval
from operators.approvals.staleness import by_and_when, events_since
from wallets.models import Player


@dataclass(frozen=True, kw_only=True)
class LimitChange:
    """The same limits at each of these tables of one operator. With no player and no time, the default ones."""

    tables: Sequence[Table]
    currency: str
    limits: Limits
    player: Player | None = None
    starts_at: datetime | None = None
    ends_at: datetime | None = None

    @property
    def is_special(self) -> bool:
        return bool(self.player or self.starts_at or self.ends_at)

    def check(self, now: datetime) -> None:
        for field, moment in (("starts_at", self.starts_at), ("ends_at", self.ends_at)):
            if moment and not 2000 <= moment.year < 2200:
                raise Invalid({field: "Must lie between the years 2000 and 2199."})
        for table in self.tables:
            require_in_use(table)
            table.operator.require_currency(self.currency)
            if faults := limit_faults(self.currency, *self.limits, terms_of(table).book.rules.step):
                raise Invalid(
                    {field: f"{fault} ({table})" if self.tables[1:] else fault for field, fault in faults.items()}
                )
            if self.is_special:
                start = max(self.starts_at or now, now)
                check_special(
                    table=table, currency=self.currency, player=self.player, starts_at=start, ends_at=self.ends_at
                )

    def replaced(self, table: Table, now: datetime) -> LimitVersion | None:
        """Of the limits that it would take the place of, those with the lowest maximum bet."""
        versions = _beneath(table, self.currency, bool(self.player), max(self.starts_at or now, now), self.ends_at)
        return min(versions, key=lambda version: version.max_bet, default=None)

    def raises_maximum(self, now: datetime) -> bool:
        replaced = (self.replaced(table, now) for table in self.tables)
        return any(not old or self.limits.max_bet > old.max_bet for old in replaced)

    def old_against_new(self, now: datetime) -> Iterator[Change]:
        for table in self.tables:
            old = self.replaced(table, now)
            before = describe(table, self.currency, limits_of(old)) if old else {}
            after = describe(table, self.currency, self.limits)
            rows = [Change(label, before.get(label, "None"), new) for label, new in after.items()]
            for row in (*rows, *self._forecast(table, now)[1].rows()):
                yield row._replace(label=f"{table}: {row.label}") if self.tables[1:] else row

    def overridden(self, now: datetime) -> str:
        """Says where other limits will come before these, or gives ""."""
        found = []
        for table in self.tables:
            version, forecast = self._forecast(table, now)
            found += [
                f"the {forecast.type_of(each.new)} of {each.new.amounts} at {table} for {forecast.whom_and_when(each)}"
                for each in forecast.stretches()
                if each.new != version
            ]
        return f"Other limits come first: {found[0]}{', and more' if found[1:] else ''}." if found else ""

    def _forecast(self, table: Table, now: datetime) -> tuple[LimitVersion, Forecast]:
        """With the version that the change would make, which is not saved."""
        terms, start = terms_of(table), max(self.starts_at or now, now)
        version = LimitVersion(currency=self.currency, min_bet=self.limits.min_bet, max_bet=self.limits.max_bet)
        if self.is_special:
            special = SpecialLimit(version=version, player=self.player, starts_at=start, ends_at=self.ends_at)
            key = (self.currency, special.player_id)
            after = replace(terms, specials=terms.specials | {key: [*terms.specials.get(key, ()), special]})
        else:
            after = replace(terms, limits=terms.limits | {self.currency: version})
        return version, Forecast(
            table=table, after=after, currency=self.currency, player=self.player, start=start, end=self.ends_at, now=now
        )

    def as_json(self) -> Json:
        return {
            "tables": [str(table.id) for table in self.tables],
            "currency": self.currency,
            "limits": [self.limits.min_bet, self.limits.max_bet, self.limits.chips_in(self.currency)],
            "player": str(self.player.id) if self.player else None,
            "starts_at": timestamp_or_none(self.starts_at),
            "ends_at": timestamp_or_none(self.ends_at),
        }

    @classmethod
    def from_json(cls, data: Json) -> "LimitChange":
        min_bet, max_bet, chips = data["limits"]
        return cls(
            tables=list(Table.objects.filter(pk__in=data["tables"]).order_by("name", "id")),
            currency=data["currency"],
            limits=Limits(min_bet, max_bet, tuple(chips)),
            player=data["player"] and Player.objects.get(pk=data["player"]),
            starts_at=data["starts_at"] and datetime.fromisoformat(data["starts_at"]),
            ends_at=data["ends_at"] and datetime.fromisoformat(data["ends_at"]),
        )


def requested_limits(approval: Approval) -> Limits:
    """Returns the limits of a request at one table. What it left as it was follows any newer default limits."""
    change = LimitChange.from_json(approval.payload)
    table, currency, limits = change.tables[0], change.currency, change.limits
    changes = events_since(approval, subject=table.id, kind="limits.changed")
    old = next((each.body["old"] for each in changes if each.body["currency"] == currency), None)
    if change.is_special or not old:
        return limits
    requested = limits.without_usual_chips(currency)
    before = Limits(old["min_bet"], old["max_bet"], tuple(old["chips"])).without_usual_chips(currency)
    current = limits_of(terms_of(table).limits[currency]).without_usual_chips(currency)
    merged: list[Any] = [now if own == was else own for own, was, now in zip(requested, before, current, strict=True)]
    return Limits(*merged)


def limits_of(version: LimitVersion) -> Limits:
    return Limits(version.min_bet, version.max_bet, tuple(version.chips))


def describe(table: Table, currency: str, limits: Limits) -> dict[str, str]:
    return {
        "Minimum bet": format_money(limits.min_bet, currency),
        "Maximum bet": format_money(limits.max_bet, currency),
        "Chips": ", ".join(format_money(chip, currency) for chip in limits.chips_in(currency)),
    } | exposure_of(table, currency, limits.max_bet)


@transaction.atomic
def propose_limits(*, change: LimitChange, reason: str, actor: str, now: datetime) -> Approval | None:
    """Make the change at every table or, if it raises a maximum bet at any, request it. None means that it is made."""
    _lock_all(change.tables)
    change.check(now)
    if not change.raises_maximum(now):
        _make(change, reason, actor, now)
        return None
    first, *others = change.tables
    where = f"{len(change.tables)} tables" if others else first.name
    whom = f" for {change.player}" if change.player else " for a period" if change.is_special else ""
    return request_approval(
        kind=RAISE,
        operator=first.operator,
        title=f"Allow bets of {format_money(change.limits.max_bet, change.currency)} at {where}{whom}",
        changes=change.old_against_new(now),
        payload=change.as_json(),
        reason=reason,
        link=list_url(Table) if others else url_of(first),
        expires_at=change.ends_at,
        actor=actor,
        now=now,
    )


def cancellation_changes(special: SpecialLimit, now: datetime) -> Iterator[Change]:
    """For limits that have not ended."""
    table, currency, terms = special.table, special.version.currency, terms_of(special.table)
    key = (currency, special.player_id)
    others = [each for each in terms.specials.get(key, ()) if each != special]
    forecast = Forecast(
        table=table,
        after=replace(terms, specials=terms.specials | {key: others}),
        currency=currency,
        player=special.player,
        start=max(special.starts_at, now),
        end=special.ends_at,
        now=now,
    )
    yield from forecast.rows()
    old = exposure_of(table, currency, special.version.max_bet)
    for label, new in exposure_of(table, currency, _returning_maximum(special, now)).items():
        yield Change(label, old[label], new)


@transaction.atomic
def propose_cancellation(*, special: SpecialLimit, reason: str, actor: str, now: datetime) -> Approval | None:
    """Cancelling limits that are tighter than those which come back raises a maximum bet, so that is requested."""
    table, version = lock(special.table), special.version
    special.refresh_from_db(fields=["closed_at"])
    if not special.is_live(now) or _returning_maximum(special, now) <= version.max_bet:
        cancel_special(special=special, reason=reason, actor=actor, now=now)
        return None
    return request_approval(
        kind=CANCELLATION,
        operator=table.operator,
        title=f"Cancel the {special_text(special)}",
        changes=cancellation_changes(special, now),
        payload={"special": str(special.id), "tables": [str(table.id)]},
        reason=reason,
        link=url_of(table),
        expires_at=special.ends_at,
        actor=actor,
        now=now,
    )


def _returning_maximum(special: SpecialLimit, now: datetime) -> int:
    start, currency = max(special.starts_at, now), special.version.currency
    return max(
        each.max_bet for each in _beneath(special.table, currency, bool(special.player_id), start, special.ends_at)
    )


def _beneath(
    table: Table, currency: str, for_player: bool, start: datetime, end: datetime | None
) -> list[LimitVersion]:
    """What would hold in this time without some limits: the default ones, and beneath a player's, any period's."""
    terms = terms_of(table)
    periods = terms.specials.get((currency, None), []) if for_player else []
    default = [terms.limits[currency]] if currency in terms.limits else []
    return default + [period.version for period in periods if period.overlaps(start, end)]


def _lock_all(tables: Sequence[Table]) -> None:
    for table in sorted(tables, key=lambda table: table.id):
        lock(table)


def _make(change: LimitChange, reason: str, actor: str, now: datetime) -> None:
    signed: Json = {"currency": change.currency, "reason": reason, "actor": actor, "now": now}
    for table in change.tables:
        if change.is_special:
            scope: Json = {"player": change.player, "starts_at": change.starts_at, "ends_at": change.ends_at}
            set_special(table=table, limits=change.limits, **scope, **signed)
        else:
            change_limits(table=table, **change.limits._asdict(), **signed)


def _conflict(approval: Approval, now: datetime) -> str:
    """Newer default limits supersede a request for default limits. Anything else stands for as long as it fits."""
    change = LimitChange.from_json(approval.payload)
    _lock_all(change.tables)
    what = f"default {change.currency} limits"
    for table in change.tables:
        newer = latest_change(approval, table, "limits.changed", what, lambda body: body["currency"] == change.currency)
        if newer and not change.is_special:
            return f"{newer} They are now {terms_of(table).limits[change.currency].amounts}."
        if faults := limit_faults(change.currency, *change.limits, terms_of(table).book.rules.step):
            return f"{latest_change(approval, table, 'rules.changed', 'rules')} {next(iter(faults.values()))}"
    return refusal_of(lambda: change.check(now))


def _review(approval: Approval, now: datetime) -> Iterator[Change]:
    return LimitChange.from_json(approval.payload).old_against_new(now)


def _raise(approval: Approval, now: datetime) -> str:
    change = LimitChange.from_json(approval.payload)
    overridden = change.overridden(now)
    _make(change, approval.reason, approval.requested_by, now)
    return overridden and f"The limits are saved. {overridden}"


def _special(approval: Approval) -> SpecialLimit:
    return SpecialLimit.objects.get(pk=approval.payload["special"])


def _was_cancelled(approval: Approval, now: datetime) -> str:
    lock(_special(approval).table)
    special = _special(approval)
    if not special.cancelled_by:
        return ""
    return f"These limits were cancelled {by_and_when(approval, special.cancelled_by, special.closed_at)}."


def _cancel(approval: Approval, now: datetime) -> None:
    cancel_special(special=_special(approval), reason=approval.reason, actor=approval.requested_by, now=now)


RAISE = register(Kind(name="limits", approvers=APPROVERS, apply=_raise, conflict=_conflict, review=_review))
CANCELLATION = register(
    Kind(
        name="limits_cancellation",
        approvers=APPROVERS,
        apply=_cancel,
        conflict=_was_cancelled,
        review=lambda approval, now: cancellation_changes(_special(approval), now),
    )
)
