import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.money import MAX_AMOUNT, format_money, major_units, parse_money


@pytest.mark.parametrize(
    ("typed", "currency", "amount"),
    [
        ("12.50", "EUR", 1250),
        ("12,50", "EUR", 1250),
        (" 12,5 ", "EUR", 1250),
        ("€12", "EUR", 1200),
        ("12 eur", "EUR", 1200),
        ("12,50€", "EUR", 1250),
        (".5", "EUR", 50),
        ("1 000", "EUR", 100_000),
        ("1\u00a0000,50", "EUR", 100_050),
        ("1'000.50", "CHF", 100_050),
        ("1,000.50", "EUR", 100_050),
        ("1.000,50", "EUR", 100_050),
        ("1.000.000", "EUR", 100_000_000),
        ("-€3.20", "EUR", -320),
        ("500", "JPY", 500),
        ("500.00", "JPY", 500),
        ("0.125", "KWD", 125),
        ("1.2500", "KWD", 1250),
        ("1000.125", "KWD", 1_000_125),
    ],
)
def test_an_amount_is_read_as_people_type_it(typed, currency, amount):
    assert parse_money(typed, currency) == amount


@pytest.mark.parametrize(
    ("typed", "currency", "cause"),
    [
        ("1.000", "EUR", "ambiguous: write 1000 or 1"),
        ("1,250", "KWD", "ambiguous: write 1250 or 1.25"),
        ("12.5", "JPY", "more decimals than JPY"),
        ("0.125", "EUR", "more decimals than EUR"),
        ("$12", "EUR", "not an amount of EUR"),
        ("1e3", "EUR", "not an amount"),
        ("NaN", "EUR", "not an amount"),
        ("1,2,3", "EUR", "not an amount"),
        ("1.000.5", "EUR", "not an amount"),
        ("12 50", "EUR", "not an amount"),
        ("12€50", "EUR", "not an amount"),
        ("", "EUR", "not an amount"),
        *((text, "EUR", "not an amount") for text in ("(7.00)", "7,00-", "7 DR", "-", ".,5", "'5", "12.50.000")),
        ("1." + "0" * 30 + "1", "EUR", "more decimals than EUR"),
        ("9" * 18, "EUR", "is more than"),
    ],
)
def test_what_is_not_plainly_an_amount_is_refused_by_name(typed, currency, cause):
    with pytest.raises(ValueError, match=cause):
        parse_money(typed, currency)


@pytest.mark.parametrize(
    ("currency", "locale", "shown"),
    [
        ("EUR", "en", "€1,234.56"),
        ("EUR", "it", "1.234,56\u00a0€"),
        ("JPY", "en", "¥123,456"),
        ("KWD", "en", "KWD\u00a0123.456"),
        ("IQD", "en", "IQD\u00a0123.456"),  # CLDR would drop these three decimals
    ],
)
def test_an_amount_is_shown_with_the_decimals_of_iso_4217(currency, locale, shown):
    assert format_money(123_456, currency, locale) == shown


@given(st.integers(0, MAX_AMOUNT), st.sampled_from(["EUR", "JPY", "KWD", "CLF"]))
def test_major_units_read_back_exactly(amount, currency):
    assert parse_money(f"{major_units(amount, currency):.5f}", currency) == amount
