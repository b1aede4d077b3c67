"""Amounts as a statement writes them. Unlike a form, a statement has other amounts, which show what `1.000` means."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from operators.currencies import DECIMALS
from wallets.reconciliation.sheets import Cell

_SIGNS = {"€": "EUR", "£": "GBP", "$": "", "¥": ""}
_CURRENCY = re.compile(r"[A-Z]{3}|[€£$¥]")
_SIGNED = re.compile(r"\((?P<owed>.*)\)|-(?P<led>.*)|(?P<trailed>.*)(?:-|DR)|\+?(?P<plain>.*?)(?:CR)?")
_EITHER_WAY = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_NUMBER = {
    mark: re.compile(
        rf"([0-9]{{0,20}}|[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{2,3}})*[{group}][0-9]{{3}})(?:[{mark}][0-9]+)?"
    )
    for mark, group in (".,", ",.")
}


class Amount(NamedTuple):
    value: Decimal
    currency: str  # where the cell names one


def decimal_mark_of(cells: Iterable[Cell]) -> str:
    """The mark that these amounts use, or nothing if they show neither or both."""
    shown = set()
    for cell in cells:
        digits = re.sub(r"[^0-9.,]", "", cell) if isinstance(cell, str) else ""
        if not _EITHER_WAY.fullmatch(digits) and len(marks := _marks_that_read(digits)) == 1:
            shown.add(marks[0])
    return shown.pop() if len(shown) == 1 else ""


def read_amount(cell: Cell, *, decimal_mark: str, is_stated: bool = False) -> Amount:
    """Raises ValueError. A mark that the user stated must hold for every amount; one that was seen settles doubts."""
    if isinstance(cell, Decimal):
        return Amount(cell, "")
    text = re.sub(r"[\s'’]", "", cell.upper()).replace("−", "-").replace("–", "-")
    named = _CURRENCY.search(text)
    currency = _SIGNS.get(named[0], named[0]) if named else ""
    text = _CURRENCY.sub("", text, count=1)
    if re.fullmatch(r"-?[0-9][.,][0-9]+E[-+][0-9]{1,2}", text):
        return Amount(Decimal(text.replace(",", ".")), currency)
    if text == "-":  # how accountants write zero
        return Amount(Decimal(0), currency)
    signed = _SIGNED.fullmatch(text)
    digits = signed[signed.lastgroup] if signed and signed.lastgroup else ""
    marks = _marks_that_read(digits)
    if is_stated or _EITHER_WAY.fullmatch(digits):
        if not decimal_mark:
            raise ValueError(f"{cell!r} can be read in two ways. Say which the decimal mark is.")
        marks = [mark for mark in marks if mark == decimal_mark]
    if not signed or not digits or not marks or (currency and currency not in DECIMALS):
        raise ValueError(f"{cell[:40]!r} is not an amount, such as 12.50.")
    value = Decimal(re.sub(f"[^0-9{marks[0]}]", "", digits).replace(",", "."))
    return Amount(value if signed.lastgroup == "plain" else -value, currency)


def is_amount(cell: Cell) -> bool:
    try:
        read_amount(cell, decimal_mark=".")
    except ValueError:
        return False
    return True


def _marks_that_read(digits: str) -> list[str]:
    return [mark for mark, number in _NUMBER.items() if number.fullmatch(digits)]
