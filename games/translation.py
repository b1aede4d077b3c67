"""Translation with gettext. English stands in the source, and `locale/` holds the catalogues of the other languages.

The `server` domain holds the messages of the Python code, and the `page` domain those of the page's scripts. A .po
file is compiled in memory when it is first needed, so there is no .mo file. `make messages` updates the .po files.
"""

from datetime import UTC, date, datetime, timedelta
from functools import cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path
from zoneinfo import ZoneInfo

from babel import Locale
from babel.dates import format_date
from babel.messages import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.numbers import format_decimal, get_decimal_symbol

from core.money import format_money

SOURCE_LANGUAGE = "en"
LOCALE_DIR = Path(__file__).parent / "locale"
_CONTEXT_END = "\x04"  # gettext's own separator between a context and its message


def N_(message: str) -> str:
    """Marks a message for the catalogue, where a table holds it and a `Translator` translates it later."""
    return message


def NC_(context: str, message: str) -> str:
    """Marks a message as `N_` does. The context lets one English word have several translations."""
    return f"{context}{_CONTEXT_END}{message}"


def language_name(language: str) -> str:
    """Returns a language's name for itself, such as "Latviešu"."""
    return str(Locale(language).language_name).capitalize()


def catalogue_path(language: str, domain: str) -> Path:
    return LOCALE_DIR / language / "LC_MESSAGES" / f"{domain}.po"


def read_catalogue(language: str, domain: str) -> Catalog:
    with catalogue_path(language, domain).open("rb") as file:
        return read_po(file, abort_invalid=True)


@cache
def translations(language: str, domain: str) -> NullTranslations:
    if language == SOURCE_LANGUAGE:
        return NullTranslations()
    write_mo(compiled := BytesIO(), read_catalogue(language, domain))
    return GNUTranslations(BytesIO(compiled.getvalue()))


class Translator:
    """Writes messages, amounts and times in one language and one time zone.

    Name it `t`: the catalogue takes its messages from the calls `t("…")` and `t.ngettext("…", "…", count)`.
    """

    def __init__(self, language: str, time_zone: str | None = None) -> None:
        self._language, self._zone = language, ZoneInfo(time_zone) if time_zone else UTC
        self._locale = "en_GB" if language == SOURCE_LANGUAGE else language
        self._translations = translations(language, "server")

    def __call__(self, message: str, /, **values: object) -> str:
        return self._translations.gettext(message).rpartition(_CONTEXT_END)[2].format(**values)

    def ngettext(self, singular: str, plural: str, count: int, /, **values: object) -> str:
        return self._translations.ngettext(singular, plural, count).format(count=self.number(count), **values)

    def money(self, amount: int | None, currency: str | None) -> str:
        return "" if amount is None or not currency else format_money(amount, currency, self._language)

    def number(self, value: float, pattern: str = "#,##0") -> str:
        return format_decimal(value, pattern, locale=self._locale)

    def seconds(self, span: timedelta) -> str:
        return f"{self.number(abs(span.total_seconds()), '#,##0.###')} s"

    def day(self, day: date) -> str:
        local = day.astimezone(self._zone) if isinstance(day, datetime) else day
        return format_date(local, "long", locale=self._locale)

    def moment(self, moment: datetime) -> str:
        return f"{self.day(moment)}, {moment.astimezone(self._zone):%H:%M:%S}"

    def clock(self, moment: datetime, *, since: datetime | None = None) -> str:
        """Writes a time to the millisecond, with its day if that is long after `since`."""
        local = moment.astimezone(self._zone)
        time = f"{local:%H:%M:%S}{get_decimal_symbol(self._locale)}{local.microsecond // 1000:03}"
        return f"{self.day(moment)}, {time}" if since and abs(moment - since) > timedelta(hours=12) else time


ENGLISH = Translator(SOURCE_LANGUAGE)
