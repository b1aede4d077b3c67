"""Formats and parses amounts of money, which are integers in minor units everywhere else."""

import re
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from babel import Locale
from babel.numbers import format_currency, get_currency_symbol

from core.currencies import DECIMALS

# RFC 8785 and JavaScript hold integers exactly only below 2**53. These bounds keep every sum well inside that.
MAX_AMOUNT = 10**15
MAX_BET = 10**12

_TYPOGRAPHY = str.maketrans("−–'’", "--  ")
_AMOUNT = re.compile(
    r"(?P<before>[^0-9]{0,12}?)"
    r"(?P<digits>(?:(?<![^\W\d]|/)[.,])?[0-9](?:[0-9., ]{0,80}[0-9])?)"  # the full stop of `kr.` is no decimal mark
    r"(?P<exponent>E[-+]?[0-9]{1,2})?(?:[.,]-*)?"  # `12,-` is a whole amount
    r"(?P<after>[^0-9]{0,12}?)(?P<side>(?<![^\W\d])(?:DR?|CR?))?",
    re.IGNORECASE,
)
_DIGITS = {  # by decimal mark; India groups digits in twos before the last three
    mark: re.compile(
        rf"(?:[0-9]{{0,20}}|[1-9](?:[0-9]{{0,2}}|[0-9]+(?= ))"
        rf"(?P<group>[{other} ])(?:[0-9]{{2,3}}(?P=group))*[0-9]{{3}})(?:[{mark}][0-9]+)?"
    )
    for mark, other in (".,", ",.")
}
# A form takes less than a file: no exponent, brackets, DR or CR, and only groups of three digits.
_TYPED = re.compile(r"[-+−]?\s*(?:[0-9]*|[0-9]{1,3}(?:(?:[.,]|[\s'’]+)[0-9]{3})+)(?:[.,][0-9]+)?")


class Amount(NamedTuple):
    value: Decimal  # in major units
    symbol: str = ""  # whatever stands where a currency's code or symbol would
    is_credit: bool = False  # whether it is marked as one, as `12.50 CR` is


def major_units(amount: int, currency: str) -> Decimal:
    return Decimal(amount).scaleb(-DECIMALS[currency])


def format_money(amount: int, currency: str, locale: str = "en") -> str:
    value = major_units(amount, currency)
    return format_currency(value, currency, locale=locale, currency_digits=False, format=_pattern(currency, locale))


def _pattern(currency: str, locale: str) -> str:
    standard: str = Locale.parse(locale).currency_formats["standard"].pattern
    if get_currency_symbol(currency, locale).isalpha():
        standard = standard.replace("¤#", "¤\u00a0#")
    return standard.replace("0.00", f"0.{'0' * DECIMALS[currency]}".rstrip("."))


def read_amount(text: str) -> dict[str, Amount]:
    """Returns what the text means with each decimal mark that fits it: `1.000` has two meanings, and `12 50` none."""
    if not (parts := _AMOUNT.fullmatch(" ".join(text.translate(_TYPOGRAPHY).split()))):
        return {}
    around, exponent = parts["before"] + parts["after"], parts["exponent"] or ""
    polarity = re.sub(r"[^-+()]", "", around) + (parts["side"] or "")[:1].upper()
    if polarity not in ("", "+", "C", "-", "()", "D"):
        return {}
    symbol, minus = " ".join(re.sub(r"[-+()]", " ", around).split()), "-" if polarity in ("-", "()", "D") else ""
    return {
        mark: Amount(Decimal(minus + _ungrouped(parts["digits"], mark) + exponent), symbol, polarity == "C")
        for mark, pattern in _DIGITS.items()
        if (number := pattern.fullmatch(parts["digits"])) and not (exponent and number["group"])
    }


def _ungrouped(digits: str, mark: str) -> str:
    return re.sub(f"[^0-9{mark}]", "", digits).replace(",", ".")


def parse_money(text: str, currency: str) -> int:
    """Reads major units as people type them (`12,50`, `€ 1 200`, `1,200.50`), and refuses what is ambiguous."""
    name = f"(?:{currency}|{re.escape(get_currency_symbol(currency, 'en').upper())})"
    number = re.sub(f"(?<![0-9]){name}|{name}(?![0-9])", "", text.upper()).strip()  # so that 12€50 is never 1250
    values = sorted({each.value for each in read_amount(number).values() if not each.symbol}, key=abs)
    if not (values and _TYPED.fullmatch(number)):
        raise ValueError(f"{text.strip()!r} is not an amount of {currency}, such as 12.50.")
    if values[1:]:
        raise ValueError(f"{text.strip()!r} is ambiguous: write {values[1]} or {unambiguous(values[0])}.")
    amount = Fraction(values[0]) * 10 ** DECIMALS[currency]
    if amount.denominator != 1:
        raise ValueError(f"{text.strip()!r} has more decimals than {currency}, which has {DECIMALS[currency]}.")
    if abs(amount) > MAX_AMOUNT:
        raise ValueError(f"{text.strip()!r} is more than {format_money(MAX_AMOUNT, currency)}.")
    return int(amount)


def unambiguous(value: Decimal) -> str:
    """Writes a number so that `parse_money` accepts it. `1.500` is ambiguous, so three decimals lose or gain a zero."""
    text = f"{value:f}"
    if value.as_tuple().exponent != -3:
        return text
    return text.rstrip("0").rstrip(".") if text.endswith("0") else f"{text}0"
