import pytest

from core import currencies
from core.errors import Invalid
from core.money import format_money
from operators.onboarding import parse_currencies


def test_money_in_a_withdrawn_currency_keeps_its_meaning():
    assert currencies.parse_currency("bgn") == "BGN"
    assert format_money(1250, "BGN") == "BGN\u00a012.50"
    with pytest.raises(Invalid, match="has withdrawn BGN"):
        parse_currencies(["EUR", "BGN"])


def test_no_currency_would_change_its_decimals_if_the_standard_withdrew_it():
    unusual = {code: decimals for code, decimals in currencies.CURRENT.items() if decimals != 2}
    assert unusual.items() <= currencies.UNUSUAL_DECIMALS.items()
