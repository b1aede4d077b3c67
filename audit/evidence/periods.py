"""A period as people state it: whole days in the operator's time zone, or exact times."""

from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

from audit.reports.days import EARLIEST, LATEST, end_of, start_of
from core.errors import Invalid
from operators.models import Operator


def read_period(first: str | None, last: str | None, operator: Operator) -> dict[str, datetime | None]:
    """`since` and `until` for a Selection. A last day is included whole."""
    return {"since": _moment("from", first, operator), "until": _moment("to", last, operator)}


def _moment(field: str, text: str | None, operator: Operator) -> datetime | None:
    if not (text := (text or "").strip().upper()):
        return None
    if text[-6:-5] == " " and "T" in text:  # a plus sign that nobody escaped in a query string
        text = f"{text[:-6]}+{text[-5:]}"
    try:
        if len(text) <= len("2026-01-31"):
            return (start_of if field == "from" else end_of)(date.fromisoformat(text), operator)
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise Invalid({field: "Write a day such as 2026-01-31, or a time such as 2026-01-31T22:00Z."}) from None
    if not EARLIEST <= moment.date() <= LATEST:
        raise Invalid({field: f"Must be from {EARLIEST} to {LATEST}."})
    return (moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(operator.time_zone))).astimezone(UTC)
