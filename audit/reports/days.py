"""An operator's days, which start at midnight in its own time zone and so are not all 24 hours long."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from operators.models import Operator

# Nothing happens outside these, and the calendar's own ends overflow when they are moved to another zone.
EARLIEST, LATEST = date(1970, 1, 1), date(9000, 1, 1)


def local_time(moment: datetime, operator: Operator) -> datetime:
    return moment.astimezone(ZoneInfo(operator.time_zone))


def day_of(moment: datetime, operator: Operator) -> date:
    return local_time(moment, operator).date()


def start_of(day: date, operator: Operator) -> datetime:
    return datetime.combine(min(max(day, EARLIEST), LATEST), time(), ZoneInfo(operator.time_zone)).astimezone(UTC)


def end_of(day: date, operator: Operator) -> datetime:
    """Returns the first moment after the day."""
    return start_of(min(day, LATEST) + timedelta(days=1), operator)
