"""The lines of a statement, without its titles, notes and totals."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from operators.currencies import DECIMALS, parse_currency
from wallets.money import MOST_AMOUNT
from wallets.reconciliation.amounts import Amount, decimal_mark_of, is_amount, read_amount
from wallets.reconciliation.headings import Columns, find_columns
from wallets.reconciliation.sheets import ROWS_ABOVE_HEADINGS, Cell, Row, Sheet, read_sheets, unreadable

_SUMMARY = re.compile(
    r"(((grand|sub|daily|net)[ -]?)?(totals?|totale|kop[aā]|summe|gesamt|sum)|(opening|closing) balance)($|[\s:,])",
    re.IGNORECASE,
)
_ROUNDED_ID = re.compile(r"[0-9]([.,][0-9]+)?E\+[0-9]+")


@dataclass(frozen=True)
class Hints:
    """What the user says of a file that does not speak for itself."""

    columns: Mapping[str, str] = field(default_factory=dict)
    decimal_mark: str = ""
    minor_units: bool = False


class Line(NamedTuple):
    place: str
    ids: dict[str, str]  # by heading
    value: Decimal  # with the statement's own sign
    in_minor_units: bool
    currency: str
    kind: str
    player: str

    def amount_in(self, currency: str) -> int:
        """In minor units, never negative."""
        amount = abs(self.value).scaleb(0 if self.in_minor_units else DECIMALS[currency])
        if amount > MOST_AMOUNT or amount != amount.to_integral_value():
            unit = "a whole number of minor units" if self.in_minor_units else f"an amount of {currency}"
            raise unreadable(f"{self.place}: {self.value} is not {unit}.")
        return int(amount)


class _Record(NamedTuple):
    """A row under its headings."""

    place: str
    row: Row
    columns: Columns

    def cell(self, place: int | None) -> Cell:
        return self.row[place] if place is not None and place < len(self.row) else ""

    def text(self, role: str) -> str:
        return _as_text(self.cell(self.columns.places.get(role)))

    @property
    def ids(self) -> dict[str, str]:
        return {heading: _as_text(self.cell(place)) for heading, place in self.columns.ids.items()}

    @property
    def amounts(self) -> dict[str, Cell]:
        cells = {role: self.cell(self.columns.places.get(role)) for role in ("amount", "debit", "credit")}
        return {role: cell for role, cell in cells.items() if cell != ""}


def read_statement(content: bytes, hints: Hints) -> list[Line]:
    """From every visible sheet that has headings."""
    sheets = read_sheets(content, is_headings=lambda row: bool(find_columns(row, hints.columns)))
    tables = [records for sheet in sheets if (records := _under_headings(sheet, hints)) is not None]
    if not tables:
        raise unreadable(_no_headings(sheets))
    records = [record for table in tables for record in table if not _is_remark(record)]
    mark = hints.decimal_mark or decimal_mark_of(cell for record in records for cell in record.amounts.values())
    return [_line(record, mark, hints) for record in records]


def _under_headings(sheet: Sheet, hints: Hints) -> list[_Record] | None:
    for index, (number, row) in enumerate(sheet.rows[:ROWS_ABOVE_HEADINGS]):
        if columns := find_columns(row, hints.columns):
            if columns.repeated:
                raise unreadable(f"{sheet.place(number)}: two columns are named {columns.repeated!r}. Rename one.")
            return list(_records(sheet, index + 1, columns, hints))
    return None


def _records(sheet: Sheet, start: int, columns: Columns, hints: Hints) -> Iterator[_Record]:
    for number, row in sheet.rows[start:]:
        record = _Record(sheet.place(number), row, columns)
        has_figure = any(re.search("[0-9]", str(cell)) for cell in record.amounts.values())
        if not has_figure and (again := find_columns(row, hints.columns)):  # a second page, or a second export
            columns = again
        elif not sheet.name and any("\n" in str(cell) for cell in (*record.ids.values(), *record.amounts.values())):
            raise unreadable(f"{record.place}: a quotation mark is never closed.")
        elif not sheet.name and has_figure and any(row[columns.width :]):
            raise unreadable(f"{record.place} has more cells than there are headings. Put quotes around 12,50.")
        else:
            yield record


def _is_remark(record: _Record) -> bool:
    filled = [cell for cell in record.row if cell != ""]
    if not (ids := [text for text in record.ids.values() if text]):  # a note, or a total with a label or none
        labels = [str(cell) for cell in filled if not is_amount(cell) and cell != record.text("currency")]
        return not record.amounts or not labels or any(map(_SUMMARY.match, labels))
    is_total = not record.text("player") and all(map(_SUMMARY.match, ids))
    return is_total or (not record.amounts and (len(filled) == 1 or str(filled[0]).endswith(":")))


def _line(record: _Record, mark: str, hints: Hints) -> Line:
    try:
        for text in record.ids.values():
            if _ROUNDED_ID.fullmatch(text):
                raise ValueError(f"a spreadsheet has rounded the id to {text}. Export it again, with the ids as text.")
        value, named = _amount(record, mark, hints)
        stated = record.text("currency").replace("€", "EUR").replace("£", "GBP")
        currency = parse_currency(stated) if stated else named or record.columns.currency
        if named not in ("", currency):
            raise ValueError(f"the amount is in {named}, and the currency is {currency}.")
    except ValueError as error:
        raise unreadable(f"{record.place}: {error}") from None
    in_minor_units = hints.minor_units or record.columns.in_minor_units
    return Line(record.place, record.ids, value, in_minor_units, currency, record.text("kind"), record.text("player"))


def _amount(record: _Record, mark: str, hints: Hints) -> Amount:
    is_stated = bool(hints.decimal_mark)
    read = {role: read_amount(cell, decimal_mark=mark, is_stated=is_stated) for role, cell in record.amounts.items()}
    if "amount" in record.columns.places:
        if not read:
            raise ValueError("the amount is empty.")
        return read["amount"]
    debit, credit = (read.get(role, Amount(Decimal(0), "")) for role in ("debit", "credit"))
    return Amount(abs(credit.value) - abs(debit.value), credit.currency or debit.currency)


def _as_text(cell: Cell) -> str:
    return f"{cell:f}" if isinstance(cell, Decimal) else cell


def _no_headings(sheets: list[Sheet]) -> str:
    rows = [row for sheet in sheets for _, row in sheet.rows[:ROWS_ABOVE_HEADINGS]]
    if not rows:
        return "It is empty."
    widest = ", ".join(repr(str(cell)[:30]) for cell in max(rows, key=lambda row: sum(map(bool, row)))[:12])
    return (
        f"No row names the columns for a transaction's id and its amount (or debit and credit). One row has {widest}. "
        "Name those two `Transaction id` and `Amount`, or say which they are."
    )
