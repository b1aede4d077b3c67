"""The lines of a statement, without its titles, notes and totals."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from core.currencies import DECIMALS
from core.money import MAX_AMOUNT
from wallets.reconciliation.amounts import Amount, decimal_mark_of, is_amount, read_amount
from wallets.reconciliation.headings import Columns, find_columns
from wallets.reconciliation.sheets import (
    ROWS_ABOVE_HEADINGS,
    STATE_THE_ENCODING,
    Cell,
    Row,
    Sheet,
    read_sheets,
    unreadable,
)
from wallets.reconciliation.signs import currency_of
from wallets.reconciliation.words import CREDIT, DEBIT, direction_meant, is_summary, key, status_meant, types_meant

_ROUNDED_ID = re.compile(r"[0-9]([.,][0-9]+)?E\+[0-9]+")


@dataclass(frozen=True, kw_only=True)
class Hints:
    """What the user says of a file that does not speak for itself."""

    columns: Mapping[str, str] = field(default_factory=dict)
    decimal_mark: str = ""
    minor_units: bool = False
    encoding: str = ""
    words: Mapping[str, str] = field(default_factory=dict)  # from `parse_meanings`
    operator_side: bool = False  # whether a deposit is a debit, or negative

    def meaning(self, word: str) -> str:
        return self.words.get(key(word), word)


class Id(NamedTuple):
    text: str
    is_number: bool = False  # in a spreadsheet, which drops the zeros that were typed before it
    doubt: str = ""  # why this may not be the text that was meant


class Line(NamedTuple):
    place: str
    ids: dict[str, Id]  # by heading
    value: Decimal  # with the statement's own sign; a debit is negative
    is_directed: bool  # whether it is called a debit or a credit
    is_reversal: bool  # whether its sign is the opposite of the other debits' or credits'
    in_minor_units: bool
    sign: str  # the currency's code or sign
    kind: str  # as it is written
    types: frozenset[str] | None  # that `kind` may stand for, if it is known
    status: str  # as it is written
    outcome: str  # what `status` means, if it is known
    player: str

    def currency_or(self, likeliest: str) -> str:
        return currency_of(self.sign, likeliest) if self.sign else likeliest

    def amount_in(self, currency: str) -> int:
        """In minor units, never negative."""
        amount = abs(self.value).scaleb(0 if self.in_minor_units else DECIMALS[currency])
        if amount > MAX_AMOUNT or amount != amount.to_integral_value():
            unit = "a whole number of minor units" if self.in_minor_units else f"an amount of {currency}"
            raise unreadable(f"{self.place}: {self.value} is not {unit}.")
        return int(amount)


class _Record(NamedTuple):
    """A row under its headings."""

    place: str
    row: Row
    columns: Columns
    is_guessed: bool

    def cell(self, place: int | None) -> Cell:
        return self.row[place] if place is not None and place < len(self.row) else ""

    def text(self, role: str) -> str:
        return _as_text(self.cell(self.columns.places.get(role)))

    def id(self, place: int | None) -> Id:
        cell = self.cell(place)
        text, is_number = _as_text(cell), isinstance(cell, Decimal)
        # A spreadsheet keeps 15 digits of a number, and a program that writes one keeps those below 2**53.
        is_cut = isinstance(cell, Decimal) and cell >= 10**15 and (cell > 2**53 or cell % 10 == 0)
        if is_cut or _ROUNDED_ID.fullmatch(text):
            return Id(text, doubt=f"a spreadsheet has rounded the id to {text}. Export it again, with the ids as text.")
        if self.is_guessed and not text.isascii():
            return Id(text, doubt=f"the id {text!r} may be misread. {STATE_THE_ENCODING}")
        return Id(text, is_number)

    @property
    def ids(self) -> dict[str, Id]:
        return {heading: self.id(place) for heading, place in self.columns.ids.items()}

    @property
    def amounts(self) -> dict[str, Cell]:
        cells = {role: self.cell(self.columns.places.get(role)) for role in ("amount", "debit", "credit")}
        return {role: cell for role, cell in cells.items() if cell != ""}

    @contextmanager
    def refusing(self) -> Iterator[None]:
        """Turns a ValueError into a refusal that names this row."""
        try:
            yield
        except ValueError as error:
            may_be_encoding = self.is_guessed and not str(error).isascii() and STATE_THE_ENCODING not in str(error)
            raise unreadable(f"{self.place}: {error}" + f" {STATE_THE_ENCODING}" * may_be_encoding) from None


def read_statement(content: bytes, hints: Hints) -> list[Line]:
    """From every visible sheet that has headings."""
    sheets = read_sheets(
        content, encoding=hints.encoding, is_headings=lambda row: bool(find_columns(row, hints.columns))
    )
    tables = [records for sheet in sheets if (records := _under_headings(sheet, hints)) is not None]
    if not tables:
        raise unreadable(_no_headings(sheets))
    records = [record for table in tables for record in table if not _is_remark(record)]
    mark = hints.decimal_mark or decimal_mark_of(cell for record in records for cell in record.amounts.values())
    amounts = [_amounts(record, mark, hints) for record in records]
    if not any(amount.value < 0 for each in amounts for amount in each.values()):
        amounts = [_by_type(record, each, hints) for record, each in zip(records, amounts, strict=True)]
    # Debits may be written with a minus or without, and so may credits. Most of each show which.
    signs = Counter((role, amount.value < 0) for each in amounts for role, amount in each.items() if amount.value)
    usual = {role: -1 if signs[role, True] > signs[role, False] else 1 for role in (DEBIT, CREDIT)}
    return [_line(record, each, usual, hints) for record, each in zip(records, amounts, strict=True)]


def _under_headings(sheet: Sheet, hints: Hints) -> list[_Record] | None:
    for index, (number, row) in enumerate(sheet.rows[:ROWS_ABOVE_HEADINGS]):
        if columns := find_columns(row, hints.columns):
            if columns.repeated:
                raise unreadable(f"{sheet.place(number)}: two columns are named {columns.repeated!r}. Rename one.")
            return list(_records(sheet, index + 1, columns, hints))
    return None


def _records(sheet: Sheet, start: int, columns: Columns, hints: Hints) -> Iterator[_Record]:
    for number, row in sheet.rows[start:]:
        record = _Record(sheet.place(number), row, columns, sheet.is_guessed)
        ids = map(record.cell, columns.ids.values())
        has_figure = any(re.search("[0-9]", str(cell)) for cell in record.amounts.values())
        if not has_figure and (again := find_columns(row, hints.columns)):  # a second page, or a second export
            columns = again
        elif not sheet.name and any("\n" in str(cell) for cell in (*ids, *record.amounts.values())):
            raise unreadable(f"{record.place}: a quotation mark is never closed.")
        elif not sheet.name and has_figure and any(row[columns.width :]):
            raise unreadable(f"{record.place} has more cells than there are headings. Put quotes around 12,50.")
        else:
            yield record


def _is_remark(record: _Record) -> bool:
    filled = [cell for cell in record.row if cell != ""]
    if not (ids := [each.text for each in record.ids.values() if each.text]):  # a note, or a total with a label or none
        labels = [str(cell) for cell in filled if not is_amount(cell) and cell != record.text("currency")]
        return not record.amounts or not (labels or record.text("player")) or any(map(is_summary, labels))
    is_total = not record.text("player") and all(map(is_summary, ids))
    return is_total or (not record.amounts and (len(filled) == 1 or str(filled[0]).endswith(":")))


def _amounts(record: _Record, mark: str, hints: Hints) -> dict[str, Amount]:
    """Under DEBIT and CREDIT where the row says which they are, and else under "amount"."""
    is_stated, written = bool(hints.decimal_mark), record.text("direction")
    with record.refusing():
        read = {
            role: read_amount(cell, decimal_mark=mark, is_stated=is_stated) for role, cell in record.amounts.items()
        }
        if "amount" not in record.columns.places:
            return read
        if not read:
            raise ValueError("the amount is empty.")
        if not (direction := direction_meant(hints.meaning(written))) and written:
            raise ValueError(f"{written[:40]!r} is neither a debit nor a credit. Say which it means.")
    return {direction or (CREDIT if read["amount"].is_credit else "amount"): read["amount"]}


def _by_type(record: _Record, amounts: dict[str, Amount], hints: Hints) -> dict[str, Amount]:
    """In a statement with no signs, a type such as "debit" gives the direction."""
    direction = direction_meant(hints.meaning(record.text("kind")))
    return {direction: amounts["amount"]} if direction and "amount" in amounts else amounts


def _line(record: _Record, amounts: dict[str, Amount], usual: Mapping[str, int], hints: Hints) -> Line:
    player = record.id(record.columns.places.get("player"))
    with record.refusing():
        if player.doubt:
            raise ValueError(player.doubt)
        sign = _sign(record, amounts)
    values = {role: amount.value * usual.get(role, 1) for role, amount in amounts.items()}
    kind, status, is_directed = record.text("kind"), record.text("status"), "amount" not in amounts
    return Line(
        place=record.place,
        ids=record.ids,
        value=sum((-value if role == DEBIT else value for role, value in values.items()), Decimal(0)),
        is_directed=is_directed,
        is_reversal=is_directed and any(value < 0 for value in values.values()),
        in_minor_units=hints.minor_units or record.columns.in_minor_units,
        sign=sign,
        kind=kind,
        types=types_meant(hints.meaning(kind)),
        status=status,
        outcome=status_meant(hints.meaning(status)),
        player=player.text,
    )


def _sign(record: _Record, amounts: Mapping[str, Amount]) -> str:
    named, stated = next((each.sign for each in amounts.values() if each.sign), ""), record.text("currency")
    if not stated:
        return named or record.columns.sign
    if not (currency := currency_of(stated, named and currency_of(named))):
        raise ValueError(f"{stated[:40]!r} is not an ISO 4217 currency code, such as EUR.")
    if named and currency_of(named, currency) != currency:
        raise ValueError(f"the amount is in {currency_of(named)}, and the currency is {currency}.")
    return currency if named else stated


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
    ) + f" If that looks garbled: {STATE_THE_ENCODING}" * (not widest.isascii() and not sheets[0].name)
