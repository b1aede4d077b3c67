"""ISO 4217 currencies. Their decimals come from the standard itself; CLDR differs for IQD, ALL and others."""

from babel.core import get_global
from iso4217 import Currency

# Metals, funds of account and test codes have no minor unit, so they are left out.
CURRENT: dict[str, int] = {each.code: each.exponent for each in Currency if each.exponent is not None}

# The standard forgets a currency that it withdraws, but money that is stored in it must keep its meaning. So the
# decimals of those that do not have two are kept here, and CLDR names each that has been in use since 2020.
UNUSUAL_DECIMALS = {
    code: decimals
    for decimals, codes in (
        (0, "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF"),
        (3, "BHD IQD JOD KWD LYD OMR TND"),
        (4, "CLF UYW"),
    )
    for code in codes.split()
}
_RECENT = [
    code
    for used in get_global("territory_currencies").values()
    for code, _, end, is_tender in used
    if is_tender and (end is None or end[0] >= 2020)
]
DECIMALS: dict[str, int] = dict.fromkeys(_RECENT, 2) | CURRENT | UNUSUAL_DECIMALS


def parse_current_currency(text: str) -> str:
    """Parses the code of a currency that is to be offered from now on, and so refuses a withdrawn one."""
    if (code := parse_currency(text)) not in CURRENT:
        raise ValueError(f"ISO 4217 has withdrawn {code}.")
    return code


def parse_currency(text: str) -> str:
    """Parses a currency's code, even that of a withdrawn currency."""
    code = text.strip().upper()
    if code not in DECIMALS:
        raise ValueError(f"{text!r} is not an ISO 4217 currency code, such as EUR.")
    return code
