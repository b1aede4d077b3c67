"""Liability: what is owed to players, and how it got there."""

from collections import Counter, defaultdict
from datetime import date

from django.db.models import Sum

from audit.reports.kinds.base import CURRENCY, FROM, TO, Column, Row, Summary, Type, period_days, period_start
from audit.reports.kinds.performance import play_days
from audit.reports.models import MoneyDay, PlayDay
from audit.reports.selection import Selection
from wallets.models import Transfer

COLUMN_OF_KIND: dict[str, str] = {
    Transfer.Kind.DEPOSIT: "deposits",
    Transfer.Kind.WITHDRAWAL: "withdrawals",
    Transfer.Kind.STAKE: "play",
    Transfer.Kind.PAYOUT: "play",
    Transfer.Kind.REFUND: "play",
    Transfer.Kind.ADJUSTMENT: "adjustments",
    MoneyDay.RECLASSIFIED: "reclassified",
}


class Liability(Summary):
    name = "liability"
    title = "Liability"
    icon = "account_balance"
    about = "What is owed to players at the end of each period, and how their balances moved in it."
    filters = ("currency", "period")
    columns = (
        FROM,
        TO,
        CURRENCY,
        Column("opening", "Opening balances", Type.MONEY),
        Column("deposits", "Deposits", Type.MONEY),
        Column("withdrawals", "Withdrawals", Type.MONEY, "Negative."),
        Column("play", "Play", Type.MONEY, "Payouts and stakes given back, less stakes."),
        Column("adjustments", "Adjustments", Type.MONEY, "By staff: later voids, refunds and manual corrections."),
        Column("reclassified", "Test marks changed", Type.MONEY, "Balances that became, or ceased to be, test money."),
        Column(
            "closing", "Closing balances", Type.MONEY, "The sum of the six before. A seamless wallet keeps its own."
        ),
        Column("held", "Held in open rounds", Type.MONEY),
        Column("owed", "Owed to players", Type.MONEY),
    )
    brief = tuple(column.key for column in columns if column != TO)

    def rows(self, selection: Selection) -> list[Row]:
        balances, held = _before(selection, MoneyDay, "to_players"), _before(selection, PlayDay, "held_change")
        changes = _changes(selection)
        for currency in {*balances, *held}:
            # What is owed is owed on quiet days too, so the first period always says it.
            changes.setdefault((selection.first, currency), Counter())
        rows = []
        for (start, currency), change in sorted(changes.items()):
            row = period_days(selection, start) | {"currency": currency, "opening": balances[currency]}
            moved = {column: change[column] for column in COLUMN_OF_KIND.values()}
            balances[currency] += sum(moved.values())
            held[currency] += change["held"]
            owed = {"closing": balances[currency], "held": held[currency]}
            rows.append(row | moved | owed | {"owed": sum(owed.values())})
        return rows


def _before(selection: Selection, model: type[MoneyDay | PlayDay], field: str) -> Counter[str]:
    earlier = model.objects.filter(day__lt=selection.first, **selection.lookups())
    return Counter(
        {currency: total for currency, total in earlier.values_list("currency").annotate(Sum(field)) if total}
    )


def _changes(selection: Selection) -> dict[tuple[date, str], Counter[str]]:
    changes: dict[tuple[date, str], Counter[str]] = defaultdict(Counter)
    money = MoneyDay.objects.filter(day__range=(selection.first, selection.last), **selection.lookups())
    by_kind = money.annotate(start=period_start(selection)).values_list("start", "currency", "kind")
    for start, currency, kind, total in by_kind.annotate(Sum("to_players")):
        changes[max(start, selection.first), currency][COLUMN_OF_KIND[kind]] += total
    play = play_days(selection).annotate(start=period_start(selection)).values_list("start", "currency")
    for start, currency, total in play.annotate(Sum("held_change")):
        changes[max(start, selection.first), currency]["held"] += total
    return changes
