"""Turns a report into a grid of typed values, which each format then writes."""

from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime
from decimal import Decimal

from audit.reports.days import local_time
from audit.reports.kinds.base import Column, Row, Type, in_words
from audit.reports.selection import Selection
from core.money import major_units

# A Decimal is money, with its currency's decimals. A datetime is naive, in the zone that its heading names.
Cell = str | int | float | Decimal | date | datetime | None


def headings(columns: Iterable[Column], selection: Selection) -> list[str]:
    """A time is given twice, since a spreadsheet knows no zones and a local hour repeats each autumn."""
    titles = []
    for column in columns:
        zones = (selection.operator.time_zone, "UTC") if column.type == Type.MOMENT else ()
        titles += [f"{column.title} ({zone})" for zone in dict.fromkeys(zones)] or [column.title]
    return titles


def cells(columns: Iterable[Column], row: Row, selection: Selection) -> Iterator[Cell]:
    for column in columns:
        value = row[column.key]
        if value is None:
            yield None
        elif column.type == Type.MOMENT:
            if selection.operator.time_zone != "UTC":
                yield local_time(value, selection.operator).replace(tzinfo=None, microsecond=0)
            yield value.astimezone(UTC).replace(tzinfo=None, microsecond=0)
        elif column.type == Type.MONEY:
            yield major_units(value, row["currency"])
        elif column.type == Type.PERCENT:
            yield round(value, 4)
        elif column.type == Type.WORD:
            yield in_words(value)
        else:
            yield str(value) if column.type == Type.ID else value
