"""Amounts are integer minor units everywhere. This is where people's way of writing them begins and ends."""

import re
from decimal import Decimal

from babel import Locale
from babel.numbers import format_currency, get_currency_symbol

from core.currencies import DECIMALS

# RFC 8785 and JavaScript hold integers exactly only below 2**53. These bounds keep every sum well inside that.
MAX_AMOUNT = 10**15
MAX_BET = 10**12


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


def parse_money(text: str, currency: str) -> int:
    """Read major units as people type them (`12,50`, `€ 1 200`, `1,200.50`). What reads two ways is refused."""
    name = f"(?:{currency}|{re.escape(get_currency_symbol(currency, 'en').upper())})"
    number = re.sub(f"(?<![0-9]){name}|{name}(?![0-9])", "", text.upper()).strip()  # so that 12€50 is never 1250
    sign = -1 if number.startswith(("-", "−")) else 1
    number = re.sub(r"[\s'’]+", " ", re.sub(r"^[-+−]", "", number).strip())
    if match := re.fullmatch(r"([1-9][0-9]{0,2})[.,]([0-9]{3})", number):
        as_fraction = f"{match[1]}.{match[2].rstrip('0')}".rstrip(".") if match[2][2] == "0" else f"{match[0]}0"
        raise ValueError(f"{text.strip()!r} is ambiguous: write {match[1]}{match[2]} or {as_fraction}.")
    match = re.fullmatch(
        r"(?P<whole>[0-9]{0,20}|[1-9][0-9]{0,2}(?P<group>[., ])[0-9]{3}(?:(?P=group)[0-9]{3}){0,5})"
        r"(?:(?!(?P=group))[.,](?P<fraction>[0-9]+))?",
        number,
    )
    if not number or not match:
        raise ValueError(f"{text.strip()!r} is not an amount of {currency}, such as 12.50.")
    decimals, fraction = DECIMALS[currency], (match["fraction"] or "").rstrip("0")
    if len(fraction) > decimals:
        raise ValueError(f"{text.strip()!r} has more decimals than {currency}, which has {decimals}.")
    amount = int(re.sub(r"\D", "", match["whole"]) + fraction.ljust(decimals, "0") or "0")
    if amount > MAX_AMOUNT:
        raise ValueError(f"{text.strip()!r} is more than {format_money(MAX_AMOUNT, currency)}.")
    return sign * amount
