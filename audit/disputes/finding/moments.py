"""Reading a time as a complaint gives it: "last night around eleven", "Friday 9pm", "24/12 23:15".

What can be read in two ways ("around eleven", "03/04") gives a window for each, and a word that cannot be read is
refused. Nothing is guessed.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import NamedTuple

from babel.dates import get_day_names, get_month_names

EXAMPLES = "“last night around eleven”, “Friday between 9 and 10pm” or “24 Dec 23:15”"

_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_MONTHS = {name.lower(): number for number, name in get_month_names("wide", locale="en").items()}
_WEEKDAYS = {name.lower(): number for number, name in get_day_names("wide", locale="en").items()}
_MONTH, _WEEKDAY = (f"(?:{'|'.join(name[:3] for name in names)})[a-z]*" for names in (_MONTHS, _WEEKDAYS))
# In hours from the day's midnight, so a night runs into the next morning.
_PARTS = {"morning": (0, 12), "afternoon": (12, 18), "evening": (17, 24), "night": (18, 30)}
_SAME_AS = {
    r"(?<=\d)t(?=\d)|[,~]|o['’ ]?clock|ish\b|(?<=\d)(?:st|nd|rd|th)\b": " ",
    r"(?<![a-z])([ap])\.m\b\.?": r"\1m",
    r"\blast (night|evening)": r"yesterday \1",
    r"\btonight": "night",  # today's or, if it is written after midnight, yesterday's
    r"\bthis (?=morning|afternoon|evening)": "today ",
    r"\bday before yesterday": "2 days ago",
    r"\b(?:noon|midday)": "12pm",
    r"\bmidnight": "24:00",
    r"\b(\d\d?) thirty": r"\1:30",
    r"\bhalf past (\d\d?)": r"\1:30",
    r"\bquarter past (\d\d?)": r"\1:15",
}
_FILLER = re.compile(r"a|about|after|approx|approximately|around|at|before|between|from|in|just|of|on|or|so|the|[.?]")
# "21:00-21:30" is a span, so a bare offset is read only after a plus or after seconds.
_ZONE = re.compile(
    r"(?<=\d)z\b|\b(?:utc|gmt)\b(?: ?([+-])([01]?\d)(?::?([0-5]\d))?\b)?"
    r"|(?:(?<=:\d\d:\d\d)|(?=\+))([+-])([01]\d):?([0-5]\d)\s*$"
)
_TIME = r"(\d\d?)(?:[:.h](\d\d)(?::\d\d(?:\.\d+)?)?)? ?([ap]m)?"


class Window(NamedTuple):
    start: datetime
    end: datetime
    middle: datetime


class _Phrase:
    """What is still unread."""

    def __init__(self, text: str) -> None:
        self.rest = " ".join(text.lower().split())
        for number, word in enumerate(_NUMBERS, 1):
            self.rest = re.sub(rf"\b{word}(?=\b|ish)", str(number), self.rest)
        for pattern, plain in _SAME_AS.items():
            self.rest = re.sub(" +", " ", re.sub(pattern, plain, self.rest))

    def take(self, pattern: str) -> tuple[str, ...] | None:
        if found := re.search(rf"(?<![\w:/])(?:{pattern})(?![\w:/])", self.rest):
            self.rest = f"{self.rest[: found.start()]} {self.rest[found.end() :]}"
        return found.groups("") if found else None


def read_moment(text: str, *, today: date, zone: tzinfo) -> list[Window]:
    """`today` is the day on which the complaint was written. Raises a ValueError that says what to write instead."""
    phrase = _Phrase(text)
    if stated := _ZONE.search(phrase.rest):
        sign, hours, minutes = stated[1] or stated[4], stated[2] or stated[5], stated[3] or stated[6]
        offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
        phrase.rest, zone = _ZONE.sub(" ", phrase.rest), timezone(-offset if sign == "-" else offset)
    days, part = _days(phrase, today), phrase.take(f"({'|'.join(_PARTS)})")
    spans = list(_spans(phrase, _PARTS[part[0]] if part else None))
    for word in phrase.rest.split():
        if not _FILLER.fullmatch(word):
            raise ValueError(f"Cannot read “{word}” here. Write something like {EXAMPLES}.")
    if not (days or part or spans != [(0, 24, 0)]):
        raise ValueError(f"This names no day and no time. Write something like {EXAMPLES}.")
    days = days or [today - timedelta(days=1), today]
    return _joined(sorted(_window(day, *span, zone) for day in days for span in spans))


def _days(phrase: _Phrase, today: date) -> list[date]:
    weekday = phrase.take(rf"(last )?({_WEEKDAY})")
    if dates := _dates(phrase, today):
        return dates
    if weekday:
        back = (today.weekday() - _named(weekday[1], _WEEKDAYS)) % 7
        ago = [back] if back else [7] if weekday[0] else [7, 0]
    elif found := phrase.take(r"(\d{1,3}) days? ago"):
        ago = [int(found[0])]
    elif found := phrase.take("(today|yesterday)"):
        ago = [int(found[0] == "yesterday")]
    elif phrase.take("(last|this) weekend|(weekend)"):
        ago = [back := (today.weekday() - 5) % 7, max(0, back - 1)]
    elif found := phrase.take("(last|this) week"):
        ago = list(range(today.weekday() + (8 if found[0] == "last" else 1)))
    else:
        ago = []
    return [today - timedelta(days=each) for each in ago]


def _dates(phrase: _Phrase, today: date) -> list[date]:
    if found := phrase.take(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)"):
        year, readings = found[0], [(int(found[1]), int(found[2]))]
    elif found := phrase.take(r"(\d\d?)[-./](\d\d?)[-./](\d{4}|\d\d)") or phrase.take(r"(\d\d?)/(\d\d?)()"):
        year, readings = found[2], [(int(found[1]), int(found[0])), (int(found[0]), int(found[1]))]
    elif found := phrase.take(rf"(\d\d?)\.? ?(?:of )?({_MONTH})\.?(?: (\d{{4}}))?"):
        year, readings = found[2], [(_named(found[1], _MONTHS), int(found[0]))]
    elif found := phrase.take(rf"({_MONTH})\.? (?:the )?(\d\d?)(?: (\d{{4}}))?"):
        year, readings = found[2], [(_named(found[0], _MONTHS), int(found[1]))]
    else:
        return []
    dates = set()
    for month, day in readings:
        latest = today.year - ((month, day) > (today.month, today.day))
        with suppress(ValueError):
            dates.add(date(int(year) + 2000 * (len(year) == 2) if year else latest, month, day))
    if not (past := sorted(each for each in dates if each.year >= 2000 and each <= today)):
        raise ValueError("There is no such day between the year 2000 and the day of the complaint.")
    return past


def _named(word: str, names: dict[str, int]) -> int:
    for name, number in names.items():
        if name.startswith(word):
            return number
    raise ValueError(f"Cannot read “{word}” here. Write something like {EXAMPLES}.")


def _spans(phrase: _Phrase, part: tuple[int, int] | None) -> Iterator[tuple[float, float, float]]:
    """From when to when, and the margin on each side, all in hours."""
    if found := phrase.take(f"{_TIME} ?(?:and|to|until|till|-|–) ?{_TIME}"):
        for start in _hours(found[:3], part):
            length = min((end - start) % 24 for end in _hours(found[3:], None))
            if length <= 12 or len(_hours(found[:3], part)) == 1:
                yield start, start + length, 0.25
    elif found := phrase.take(f"(quarter to )?{_TIME}"):
        for hour in _hours(found[1:], part):
            hour -= 0.25 * bool(found[0])
            yield hour, hour, 0.5 if found[0] or found[2] not in ("", "00") else 1
    else:
        yield *(part or (0, 24)), 0


def _hours(written: tuple[str, ...], part: tuple[int, int] | None) -> list[float]:
    hour, minute, half = written
    if int(hour) > 24 or int(minute or 0) > 59:
        raise ValueError(f"{hour}:{minute or '00'} is no time of day.")
    if int(hour) > 12 or (hour.startswith("0") and not half):
        wholes = [int(hour)]
    else:
        wholes = [int(hour) % 12 + later for later, name in ((0, "am"), (12, "pm")) if half in ("", name)]
    hours = [whole + int(minute or 0) / 60 for whole in wholes]
    in_part = [each for hour in hours for each in (hour, hour + 24) if part and part[0] - 1 <= each <= part[1] + 1]
    return in_part or hours


def _window(day: date, first: float, last: float, margin: float, zone: tzinfo) -> Window:
    def instants(hours: float) -> list[datetime]:
        """Two, on a night when the clocks change."""
        wall = datetime.combine(day, time(), zone) + timedelta(hours=hours)
        return [wall.replace(fold=fold).astimezone(UTC) for fold in (0, 1)]

    start, end = min(instants(first)), max(instants(last))
    return Window(start - timedelta(hours=margin), end + timedelta(hours=margin), start + (end - start) / 2)


def _joined(windows: list[Window]) -> list[Window]:
    joined = windows[:1]
    for window in windows[1:]:
        if window.start <= joined[-1].end:
            start, end = joined[-1].start, max(joined[-1].end, window.end)
            joined[-1] = Window(start, end, start + (end - start) / 2)
        else:
            joined.append(window)
    return joined
