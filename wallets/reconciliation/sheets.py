"""Reads a CSV or XLSX file as rows of cells, whatever its name, encoding or delimiter."""

import csv
import re
import warnings
from collections.abc import Callable, Iterator
from decimal import Decimal
from io import BytesIO, StringIO
from itertools import islice, product
from typing import Any, NamedTuple
from zipfile import ZipFile

from charset_normalizer import from_bytes

from core.errors import Refusal

MAX_BYTES = 100 * 2**20
MAX_UNPACKED_BYTES = 10 * MAX_BYTES
MAX_COMPRESSION_RATIO = 30  # a workbook of ids and amounts unpacks to about ten times its size
MAX_ROWS = 2**20  # as in Excel
MAX_COLUMNS = 200
MAX_TITLE_ROWS = 50
STATE_THE_ENCODING = "State the file's encoding, such as windows-1252 or windows-1257, or save it as CSV UTF-8."

# The encodings that a file may have, with the preferred first. The library ranks by prose, which no statement has.
# For the same reason every 8-bit file is read as Windows-1252, or as Latin-1 if it has a byte which that lacks.
_PREFERENCE = {"utf_8": 0, "cp1252": 1, "latin_1": 2, "utf_16": 3, "utf_16_le": 3, "utf_16_be": 3, "utf_32": 3}
_GUESSES = ("cp1252", "latin_1")
_CODE_PAGES = ("cp1250", "cp1251", "cp1252", "cp1253", "cp1257", "mac_roman")

# A number is a Decimal only where a spreadsheet held it as one. In a CSV file, everything is text.
Cell = str | Decimal
Row = list[Cell]


class Sheet(NamedTuple):
    name: str  # empty for a CSV file
    rows: list[tuple[int, Row]]  # those that hold anything, with their line numbers
    is_guessed: bool = False  # whether its encoding was guessed, so that letters outside ASCII may be misread

    def place(self, number: int) -> str:
        return f"{self.name}, row {number}" if self.name else f"line {number}"


def unreadable(fault: str) -> Refusal:
    return Refusal("unreadable_statement", fault, status=422, field="file")


def read_sheets(content: bytes, *, encoding: str, is_headings: Callable[[Row], bool]) -> list[Sheet]:
    """A CSV file is read with the delimiter that gives it a row of headings."""
    if len(content) > MAX_BYTES:
        raise unreadable(f"It is larger than {MAX_BYTES // 2**20} MiB. Split it by day or by week.")
    if content.startswith(b"PK"):
        return _workbook(content)
    if content.startswith((b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise unreadable("This is a PDF, an old .xls file or one with a password. Save it as .xlsx or CSV.")
    text, is_guessed = _decode(content, encoding)
    if "\0" in text[:20]:  # further on, it is the padding of a fixed-width export
        raise unreadable(f"This is neither CSV text nor an .xlsx file. {STATE_THE_ENCODING}")
    text = text.replace("\ufeff", "").replace("\0", "").removesuffix("\x1a")
    for in_one_column, delimiter in product((False, True), ",;\t|"):
        if any(is_headings(row) for _, row in islice(_csv_rows(text, delimiter, in_one_column), MAX_TITLE_ROWS)):
            return [Sheet("", list(_csv_rows(text, delimiter, in_one_column)), is_guessed)]
    return [Sheet("", list(islice(_csv_rows(text, max(",;\t|", key=text[:5000].count)), MAX_TITLE_ROWS)))]


def _decode(content: bytes, encoding: str) -> tuple[str, bool]:
    """Returns the text, and whether its encoding is a guess."""
    # At this threshold an encoding is rejected only if it fails, or if it fills the first line with control codes.
    matches = from_bytes(
        content,
        cp_isolation=[encoding] if encoding else [*_PREFERENCE],
        steps=1,
        chunk_size=64,
        threshold=3,
        preemptive_behaviour=False,
    )
    if not matches:
        raise unreadable(f"It cannot be read as {encoding or 'text'}. {STATE_THE_ENCODING}")
    match = min(matches, key=lambda each: _PREFERENCE.get(each.encoding, 0))
    return str(match), not encoding and match.encoding in _GUESSES


def spellings(text: str) -> list[str]:
    """Returns the text, and each way in which it comes out of an 8-bit file whose encoding was not stated."""
    encoded = [raw for page in _CODE_PAGES if (raw := text.encode(page, "ignore")).decode(page) == text]
    return [*dict.fromkeys([text, *(raw.decode(guess, "replace") for raw in encoded for guess in _GUESSES)])]


def _csv_rows(text: str, delimiter: str, in_one_column: bool = False) -> Iterator[tuple[int, Row]]:
    """`in_one_column` is for a file whose lines Excel took for single cells, and so quoted whole."""
    reader, number = csv.reader(StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True), 1
    try:
        for cells in reader:
            if in_one_column and len(cells) == 1:
                cells = next(csv.reader([cells[0].replace("\n", " ")], delimiter=delimiter))
            if any(row := [_cell(cell) for cell in cells]):
                yield number, row
            number = reader.line_num + 1
    except csv.Error:
        raise unreadable(f"line {number}: a quotation mark is never closed.") from None


def _workbook(content: bytes) -> list[Sheet]:
    from openpyxl import load_workbook  # noqa: PLC0415 (slow to load, and seldom used)

    max_bytes = min(MAX_UNPACKED_BYTES, MAX_COMPRESSION_RATIO * max(len(content), 2**20))
    try:
        if sum(part.file_size for part in ZipFile(BytesIO(content)).infolist()) <= max_bytes:
            with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
                book = load_workbook(BytesIO(content), read_only=True, data_only=True)
                return [_sheet(each) for each in book.worksheets if each.sheet_state == "visible"]
    except Exception as error:  # a damaged workbook can raise nearly anything
        raise unreadable(f"It cannot be opened as .xlsx ({str(error)[:100]}). Save it as .xlsx or CSV.") from None
    raise unreadable("It is too large when unpacked. Split it by day or by week.")


def _sheet(worksheet: Any) -> Sheet:
    worksheet.reset_dimensions()  # some programs state the wrong size
    rows = enumerate(worksheet.iter_rows(values_only=True), 1)
    cells = ((number, [_cell(value) for value in values[:MAX_COLUMNS]]) for number, values in islice(rows, MAX_ROWS))
    filled = [(number, row) for number, row in cells if any(cell != "" for cell in row)]
    if next(rows, None):
        raise ValueError(f"a sheet has over {MAX_ROWS:,} rows")
    return Sheet(worksheet.title, filled)


def _cell(value: object) -> Cell:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Decimal(f"{value:.15g}" if isinstance(value, float) else value)  # as many digits as Excel shows
    text = "" if value is None else str(value).replace("\u200b", "").strip()
    # Two ways in which people and exports stop a spreadsheet from taking an id for a number.
    return forced[1] if (forced := re.fullmatch(r'="(.*)"', text)) else text.removeprefix("'")
