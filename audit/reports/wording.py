"""A report's values as people read them, on a page or in a terminal."""

from datetime import date

from django.utils.formats import date_format

from audit.reports.days import local_time
from audit.reports.kinds.base import Column, Report, Row, Type, in_words
from audit.reports.selection import Selection
from operators.admin.display import NOTHING
from wallets.money import format_money


def days_in_words(first: date, last: date) -> str:
    if first == last:
        return date_format(first, "j M Y")
    if first.year != last.year:
        return f"{date_format(first, 'j M Y')} – {date_format(last, 'j M Y')}"
    return f"{date_format(first, 'j' if first.month == last.month else 'j M')} – {date_format(last, 'j M Y')}"


def brief_columns(report: Report, selection: Selection) -> list[Column]:
    """`from` stands for the whole period here."""
    columns = {column.key: column for column in report.columns_for(selection)}
    brief = [columns[key] for key in report.brief if key in columns]
    return [column._replace(title="Period") if column.key == "from" else column for column in brief]


def shown(column: Column, row: Row, selection: Selection) -> str:
    value = row[column.key]
    if value is None or value == "":
        return NOTHING
    if column.title == "Period":
        return days_in_words(row["from"], row["to"])
    match column.type:
        case Type.MONEY:
            return format_money(value, row["currency"])
        case Type.COUNT:
            return f"{value:,}"
        case Type.PERCENT:
            return f"± {value:.2f}" if column.key == "band" else f"{value:.2f}%"
        case Type.WORD:
            return in_words(value)
        case Type.DAY:
            return date_format(value)
        case Type.MOMENT:
            return date_format(local_time(value, selection.operator), "DATETIME_FORMAT")
    return str(value)
