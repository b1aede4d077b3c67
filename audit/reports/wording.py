"""Formats a report's headings and values for a page or a terminal."""

from datetime import date

from django.utils.formats import date_format

from audit.reports.days import local_time
from audit.reports.kinds.base import Column, Report, Row, Type, in_words
from audit.reports.selection import Selection
from core.money import format_money
from games.maths.monitor import MIN_ROUNDS
from operators.admin.display import NOTHING

# By column key, where the name on screen is not the heading that files have.
_SCREEN_TITLES = {
    "staked": "Total bets",
    "returned": "Total wins",
    "insurance_staked": "Insurance bets",
    "insurance_returned": "Insurance wins",
    "void_stakes": "Void stakes refunded",
    "rtp_total_wagered": "RTP, % of total bets",
    "theoretical_rtp": "Theoretical RTP",
    "theoretical_rtp_total_wagered": "Theoretical RTP, % of total bets",
    "band": "Tolerance, ± points",
    "standing": "Status",
    "mistakes": "Player error, points",
    "server_mistakes": "Of which auto-played",
    "luck": "Variance, points",
    "chance": "Chance of such variance, %",
    "wrong_decisions": "Decisions that were not optimal",
}

TOO_FEW_ROUNDS = (
    f"A status needs {MIN_ROUNDS} effective rounds. Where bets are unequal, a few large ones decide the result, so "
    "the rounds count as fewer than were played."
)


def screen_title(column: Column) -> str:
    return _SCREEN_TITLES.get(column.key, column.title)


def shortfall(effective_rounds: int) -> str:
    return f"{effective_rounds} of {MIN_ROUNDS} effective rounds"


def days_in_words(first: date, last: date) -> str:
    if first == last:
        return date_format(first, "j M Y")
    if first.year != last.year:
        return f"{date_format(first, 'j M Y')} – {date_format(last, 'j M Y')}"
    return f"{date_format(first, 'j' if first.month == last.month else 'j M')} – {date_format(last, 'j M Y')}"


def screen_columns(report: Report, selection: Selection) -> list[Column]:
    """Returns the columns that fit a screen. Among them, `from` shows the whole period."""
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
