"""ISO 4217 currencies. Their decimals come from the standard itself; CLDR differs for IQD, ALL and others."""

from iso4217 import Currency

# Metals, funds of account and test codes have no minor unit, so they are left out.
DECIMALS: dict[str, int] = {each.code: each.exponent for each in Currency if each.exponent is not None}


def parse_currency(text: str) -> str:
    code = text.strip().upper()
    if code not in DECIMALS:
        raise ValueError(f"{text!r} is not an ISO 4217 currency code, such as EUR.")
    return code
