"""Changes of limits as staff and the operator's API ask for them. Whatever raises a greatest bet needs four eyes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction

from events.formats import Json, timestamp_or_none
from games.models import LimitVersion, Table
from games.tables.changes import Limits, change_limits, limit_faults, lock
from games.tables.exposure import worst_case
from games.tables.models import SpecialLimit
from games.tables.specials import cancel_special, check_special, period_text, set_special
from games.tables.terms import terms_of
from operators.admin.display import list_url, url_of
from operators.approvals.deciding import Change, request_approval
from operators.approvals.kinds import Kind, register
from operators.approvals.models import Approval
from operators.models import Staff
from operators.refusals import Invalid
from wallets.models import Player
from wallets.money import format_money

APPROVERS = (Staff.Role.MANAGER, Staff.Role.COMPLIANCE)


@dataclass(frozen=True, kw_only=True)
class LimitChange:
    """The same limits at each of these tables of one operator. With no player and no time, the standing ones."""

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
        """Of the limits that it would take the place of, those with the lowest greatest bet."""
        versions = _beneath(table, self.currency, bool(self.player), max(self.starts_at or now, now), self.ends_at)
        return min(versions, key=lambda version: version.max_bet, default=None)

    def raises_maximum(self, now: datetime) -> bool:
        replaced = (self.replaced(table, now) for table in self.tables)
        return any(not old or self.limits.max_bet > old.max_bet for old in replaced)

    def old_against_new(self, now: datetime) -> Iterator[Change]:
        if self.player:
            yield Change("For the player", "", str(self.player))
        if self.is_special:
            yield Change("In force", "", period_text(self.starts_at, self.ends_at, self.tables[0]))
        for table in self.tables:
            old, prefix = self.replaced(table, now), f"{table}: " if self.tables[1:] else ""
            before = describe(table, self.currency, limits_of(old)) if old else {}
            for label, new in describe(table, self.currency, self.limits).items():
                yield Change(prefix + (label.lower() if prefix else label), before.get(label, "None"), new)

    def as_json(self) -> Json:
        return {
            "tables": [str(table.id) for table in self.tables],
            "currency": self.currency,
            "limits": [self.limits.min_bet, self.limits.max_bet, self.limits.chips_or_usual],
            "player": str(self.player.id) if self.player else None,
            "starts_at": timestamp_or_none(self.starts_at),
            "ends_at": timestamp_or_none(self.ends_at),
        }

    @classmethod
    def from_json(cls, data: Json) -> "LimitChange":
        min_bet, max_bet, chips = data["limits"]
        return cls(
            tables=list(Table.objects.filter(pk__in=data["tables"])),
            currency=data["currency"],
            limits=Limits(min_bet, max_bet, tuple(chips)),
            player=data["player"] and Player.objects.get(pk=data["player"]),
            starts_at=data["starts_at"] and datetime.fromisoformat(data["starts_at"]),
            ends_at=data["ends_at"] and datetime.fromisoformat(data["ends_at"]),
        )


def limits_of(version: LimitVersion) -> Limits:
    return Limits(version.min_bet, version.max_bet, tuple(version.chips))


def describe(table: Table, currency: str, limits: Limits) -> dict[str, str]:
    worst = worst_case(rules=terms_of(table).book.rules, max_bet=limits.max_bet, seats=table.seats_per_player)
    paid, lost = (format_money(amount, currency) for amount in worst)
    return {
        "Least bet": format_money(limits.min_bet, currency),
        "Greatest bet": format_money(limits.max_bet, currency),
        "Chips": ", ".join(format_money(chip, currency) for chip in limits.chips_or_usual),
        "Worst-case payout to one player in a round": f"{paid} (a loss of {lost})",
    }


@transaction.atomic
def propose_limits(*, change: LimitChange, reason: str, actor: str, now: datetime) -> Approval | None:
    """Make the change at every table or, if it raises a greatest bet at any, ask for it. None means that it is made."""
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


@transaction.atomic
def propose_cancellation(*, special: SpecialLimit, reason: str, actor: str, now: datetime) -> Approval | None:
    """Cancelling limits that are tighter than those which come back raises a greatest bet, so that is asked for."""
    table, version = lock(special.table), special.version
    special.refresh_from_db(fields=["closed_at"])
    start = max(special.starts_at, now)
    returning = _beneath(table, version.currency, bool(special.player_id), start, special.ends_at)
    greatest = max(each.max_bet for each in returning)
    if greatest <= version.max_bet or special.closed_at or not special.holds_at(start):
        cancel_special(special=special, reason=reason, actor=actor, now=now)
        return None
    return request_approval(
        kind=CANCELLATION,
        operator=table.operator,
        title=f"Cancel the {special}",
        changes=[
            Change("Greatest bet", *(format_money(each, version.currency) for each in (version.max_bet, greatest)))
        ],
        payload={
            "special": str(special.id),
            "tables": [str(table.id)],
            "currency": version.currency,
            "player": str(special.player_id) if special.player_id else None,
        },
        reason=reason,
        link=url_of(table),
        expires_at=special.ends_at,
        actor=actor,
        now=now,
    )


def _beneath(
    table: Table, currency: str, for_player: bool, start: datetime, end: datetime | None
) -> list[LimitVersion]:
    """What would hold in this time without some limits: the standing ones, and beneath a player's, any period's."""
    terms = terms_of(table)
    periods = terms.specials.get((currency, None), []) if for_player else []
    standing = [terms.limits[currency]] if currency in terms.limits else []
    return standing + [period.version for period in periods if period.overlaps(start, end)]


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


def _basis(payload: Json) -> object:
    """What old against new rests on: rules, seats and standing limits, and for a player, periods."""
    tables = list(Table.objects.filter(pk__in=payload["tables"]).order_by("id"))
    _lock_all(tables)
    found: list[object] = []
    for table in tables:
        terms = terms_of(table)
        standing = terms.limits.get(payload["currency"])
        found += [terms.book.id, table.seats_per_player, standing and standing.id]
        if payload["player"]:
            periods = table.special_limits.filter(player=None, version__currency=payload["currency"])
            found += periods.order_by("id").values_list("id", "cancelled_by")
    return found


def _raise(approval: Approval, now: datetime) -> None:
    _make(LimitChange.from_json(approval.payload), approval.reason, approval.requested_by, now)


def _cancel(approval: Approval, now: datetime) -> None:
    special = SpecialLimit.objects.get(pk=approval.payload["special"])
    cancel_special(special=special, reason=approval.reason, actor=approval.requested_by, now=now)


RAISE = register(Kind(name="limits", approvers=APPROVERS, apply=_raise, basis=_basis))
CANCELLATION = register(Kind(name="limits_cancellation", approvers=APPROVERS, apply=_cancel, basis=_basis))
