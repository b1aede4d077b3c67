"""Reads a statement's amounts and currency symbols. Its other amounts show what an ambiguous `1.000` means."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from functools import cache, lru_cache

from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.numbers import get_currency_name, get_currency_symbol

from core.currencies import DECIMALS
from core.money import Amount, read_amount
from wallets.reconciliation.sheets import Cell, spellings


def meanings(cell: Cell) -> dict[str, Amount]:
    """Returns what a cell means with each decimal mark that fits it. It is empty if the cell is not an amount."""
    if isinstance(cell, Decimal):
        return dict.fromkeys(".,", Amount(cell))
    text = cell if re.search("[0-9]", cell) else re.sub("[-−–]", "0", cell, count=1)  # accountants write zero as a dash
    return {mark: each for mark, each in read_amount(text).items() if not each.symbol or currency_of(each.symbol)}


def decimal_mark_of(cells: Iterable[Cell]) -> str:
    """Returns the decimal mark that these amounts use, or nothing if they show neither or both."""
    shown = {mark for found in map(meanings, cells) if len(found) == 1 for mark in found}
    return shown.pop() if len(shown) == 1 else ""


def amount_of(cell: Cell, decimal_mark: str, *, is_stated: bool) -> Amount:
    """Raises ValueError. A mark that the user stated must fit every amount; a detected one settles only ambiguity."""
    found = meanings(cell)
    is_ambiguous = len(set(found.values())) > 1
    if is_ambiguous and not decimal_mark:
        raise ValueError(f"{cell!r} can be read in two ways. Say which the decimal mark is.")
    if not (amount := found.get(decimal_mark) if is_stated or is_ambiguous else next(iter(found.values()), None)):
        raise ValueError(f"{str(cell)[:40]!r} is not an amount, such as 12.50.")
    # A spreadsheet counts in binary, and so writes 1250.5 as 1250.5000000000002. It is exact to 15 digits.
    places = min(9, 14 - amount.value.adjusted())
    has_noise = 0 < places < -int(amount.value.as_tuple().exponent)
    return amount._replace(value=round(amount.value, places)) if has_noise else amount


@lru_cache(maxsize=256)
def currency_of(symbol: str, likeliest: str = "") -> str:
    """Returns the currency of a code or symbol, or nothing. Many share `$` and `kr`, so `likeliest` is tried first."""
    if symbol.upper() in DECIMALS:
        return symbol.upper()
    # Each locale is slow to load, so the symbols that English has are tried before any local one.
    tried = [(likeliest, False), (likeliest, True)] if likeliest else []
    tried += [(currency, is_local) for is_local in (False, True) for currency in DECIMALS]
    return next((currency for currency, is_local in tried if _key(symbol) in _symbols(currency, is_local)), "")


@cache
def _symbols(currency: str, is_local: bool) -> set[str]:
    symbols = {get_currency_symbol(currency, "en")}
    for territory, used in get_global("territory_currencies").items() if is_local else ():
        if any(code == currency for code, *_ in used):
            with suppress(UnknownLocaleError):
                locale = Locale.parse(f"und_{territory}")
                name = get_currency_name(currency, count=2, locale=locale).split()[0]  # such as "lei"
                symbols |= {get_currency_symbol(currency, locale), name}
    return {_key(each) for symbol in symbols - {currency} for each in spellings(symbol)} - {""}


def _key(symbol: str) -> str:
    """Drops case, spaces, full stops and marks of writing direction."""
    folded = unicodedata.normalize("NFKC", symbol).casefold()
    return "".join(each for each in folded if unicodedata.category(each) != "Cf" and each not in " .")
