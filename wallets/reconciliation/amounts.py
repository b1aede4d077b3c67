"""Amounts as a statement writes them. Unlike a form, a statement has other amounts, which show what `1.000` means."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from wallets.reconciliation.sheets import Cell
from wallets.reconciliation.signs import currency_of

_GROUPING_SPACE = re.compile(r"(?<=[0-9])[\s'’](?=[0-9]{3}(?![0-9]))")
_AMOUNT = re.compile(
    r"(?P<before>[^0-9]{0,12}?)"
    r"(?P<digits>(?:(?<![^\W\d]|/)[.,])?[0-9](?:[0-9.,]{0,80}[0-9])?)"  # the full stop of `kr.` is no decimal mark
    r"(?P<exponent>E[-+]?[0-9]{1,2})?(?:[.,]-*)?"  # `12,-` is a whole amount
    r"(?P<after>[^0-9]{0,12}?)(?P<mark>(?<![^\W\d])(?:DR?|CR?))?",
    re.IGNORECASE,
)
_EITHER_WAY = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_NUMBER = {
    mark: re.compile(
        rf"([0-9]{{0,20}}|[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{2,3}})*[{group}][0-9]{{3}})(?:[{mark}][0-9]+)?"
    )
    for mark, group in (".,", ",.")
}


class Amount(NamedTuple):
    value: Decimal
    sign: str = ""  # the currency's code or sign, where the cell has one
    is_credit: bool = False  # marked so, as in `12.50 CR`


def decimal_mark_of(cells: Iterable[Cell]) -> str:
    """The mark that these amounts use, or nothing if they show neither or both."""
    shown = set()
    for parts in (_parts(cell) for cell in cells if isinstance(cell, str)):
        if parts and not _is_ambiguous(parts) and len(marks := _marks_that_read(parts)) == 1:
            shown.add(marks[0])
    return shown.pop() if len(shown) == 1 else ""


def read_amount(cell: Cell, *, decimal_mark: str, is_stated: bool = False) -> Amount:
    """Raises ValueError. A mark that the user stated must hold for every amount; one that was seen settles doubts."""
    if isinstance(cell, Decimal):
        return Amount(_without_noise(cell))
    refusal = ValueError(f"{cell[:40]!r} is not an amount, such as 12.50.")
    if not (parts := _parts(cell)):
        raise refusal
    around = parts["before"] + parts["after"]
    sign, mark = " ".join(re.sub(r"[-+()]", " ", around).split()), (parts["mark"] or " ")[0].upper()
    polarity, marks = re.sub(r"[^-+()]", "", around) + mark.strip(), _marks_that_read(parts)
    if is_stated or _is_ambiguous(parts):
        if not decimal_mark:
            raise ValueError(f"{cell!r} can be read in two ways. Say which the decimal mark is.")
        marks = [each for each in marks if each == decimal_mark]
    if not marks or polarity not in ("", "+", "C", "-", "()", "D") or (sign and not currency_of(sign)):
        raise refusal
    digits = re.sub(f"[^0-9{marks[0]}]", "", parts["digits"]).replace(",", ".")
    value = _without_noise(Decimal(digits + (parts["exponent"] or "")))
    return Amount(-value if polarity in ("-", "()", "D") else value, sign, polarity == "C")


def is_amount(cell: Cell) -> bool:
    try:
        read_amount(cell, decimal_mark=".")
    except ValueError:
        return False
    return True


def _parts(cell: str) -> re.Match[str] | None:
    text = _GROUPING_SPACE.sub("", " ".join(cell.split())).replace("−", "-").replace("–", "-")
    if text.count("-") == 1 and not re.search("[0-9]", text):  # how accountants write zero
        text = text.replace("-", "0")
    return _AMOUNT.fullmatch(text)


def _is_ambiguous(parts: re.Match[str]) -> bool:
    return bool(_EITHER_WAY.fullmatch(parts["digits"])) and not parts["exponent"]


def _marks_that_read(parts: re.Match[str]) -> list[str]:
    marks = [mark for mark, number in _NUMBER.items() if number.fullmatch(parts["digits"])]
    return [mark for mark in marks if mark in parts["digits"]] or marks if parts["exponent"] else marks


def _without_noise(value: Decimal) -> Decimal:
    """A spreadsheet counts in binary, and so writes 1250.5 as 1250.5000000000002. It is exact to 15 digits."""
    places = min(9, 14 - value.adjusted())
    return round(value, places) if places > 0 and -int(value.as_tuple().exponent) > places else value
