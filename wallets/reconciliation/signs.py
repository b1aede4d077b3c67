"""Currency signs, such as `€`, `zł` and `kr`, as Babel knows them."""

import unicodedata
from contextlib import suppress
from functools import cache, lru_cache

from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.numbers import get_currency_name, get_currency_symbol

from core.currencies import DECIMALS
from wallets.reconciliation.words import spellings


@lru_cache(maxsize=256)
def currency_of(sign: str, likeliest: str = "") -> str:
    """The currency that a code or sign stands for, or nothing. Many share `$` and `kr`, so `likeliest` comes first."""
    if sign.upper() in DECIMALS:
        return sign.upper()
    # Each locale is slow to load, so the signs that English has are tried before any local one.
    tried = [(likeliest, False), (likeliest, True)] if likeliest else []
    tried += [(currency, is_local) for is_local in (False, True) for currency in DECIMALS]
    return next((currency for currency, is_local in tried if _key(sign) in _signs(currency, is_local)), "")


@cache
def _signs(currency: str, is_local: bool) -> set[str]:
    signs = set()
    for locale in _locales(currency) if is_local else [Locale("en")]:
        signs.add(get_currency_symbol(currency, locale))
        if is_local:
            signs.add(get_currency_name(currency, count=2, locale=locale).split()[0])  # such as "lei"
    return {_key(each) for sign in signs - {currency} for each in spellings(sign)} - {""}


def _locales(currency: str) -> list[Locale]:
    """Those of the countries whose money it is."""
    locales = []
    for territory, currencies in get_global("territory_currencies").items():
        if any(code == currency for code, *_ in currencies):
            with suppress(UnknownLocaleError):
                locales.append(Locale.parse(f"und_{territory}"))
    return locales


def _key(sign: str) -> str:
    """Without case, spaces, full stops and marks of writing direction."""
    folded = unicodedata.normalize("NFKC", sign).casefold()
    return "".join(each for each in folded if each.isprintable() and each not in " .")
