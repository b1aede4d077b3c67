"""Sentences, amounts and times in one language and one time zone. The sentences are in `words/`."""

import tomllib
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from babel.dates import format_date
from babel.numbers import format_decimal, get_decimal_symbol

from core.money import format_money
from games.results import ENGLISH, Reason, in_words

_LOCALES = {"en": "en_GB", "it": "it", "lv": "lv"}


@cache
def catalogue(language: str) -> dict[str, str]:
    """By `section.key`."""
    sections = tomllib.loads((files("audit.disputes.telling") / "words" / f"{language}.toml").read_text("utf-8"))
    if language == "en":
        sections["reason"] = ENGLISH  # which the pages of rounds and bets share
    return {f"{name}.{key}": text for name, section in sections.items() for key, text in section.items()}


class Voice:
    def __init__(self, language: str, time_zone: str) -> None:
        self.language, self.zone = language, ZoneInfo(time_zone)
        self._words, self._locale = catalogue(language), _LOCALES[language]

    def __call__(self, key: str, **values: object) -> str:
        return self._words[key].format(**values)

    def knows(self, key: str) -> bool:
        return key in self._words

    def action(self, action: str | None) -> str:
        """As the button on the table is labelled."""
        return self(f"action.{action}")

    def reasons(self, reasons: Iterable[Reason]) -> str:
        return in_words(reasons, {key: self._words[f"reason.{key}"] for key in ENGLISH})

    def money(self, amount: int | None, currency: str | None) -> str:
        return "" if amount is None or not currency else format_money(amount, currency, self.language)

    def number(self, value: float, pattern: str = "#,##0") -> str:
        return format_decimal(value, pattern, locale=self._locale)

    def seconds(self, span: timedelta) -> str:
        return self("time.seconds", count=self.number(abs(span.total_seconds()), "#,##0.###"))

    def day(self, day: date) -> str:
        local = day.astimezone(self.zone) if isinstance(day, datetime) else day
        return format_date(local, "long", locale=self._locale)

    def moment(self, moment: datetime) -> str:
        return f"{self.day(moment)}, {moment.astimezone(self.zone):%H:%M:%S}"

    def clock(self, moment: datetime, *, since: datetime | None = None) -> str:
        """To the millisecond, and with its day if that is long after `since`."""
        local = moment.astimezone(self.zone)
        time = f"{local:%H:%M:%S}{get_decimal_symbol(self._locale)}{local.microsecond // 1000:03}"
        return f"{self.day(moment)}, {time}" if since and abs(moment - since) > timedelta(hours=12) else time
