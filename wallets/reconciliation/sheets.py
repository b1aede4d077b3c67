"""A CSV or XLSX file as rows of cells, whatever its name, encoding or delimiter."""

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

from core.errors import Invalid, Refusal

MAX_BYTES = 100 * 2**20
MAX_UNPACKED_BYTES = 10 * MAX_BYTES
MAX_SWELLING = 30  # a workbook of ids and amounts unpacks to about ten times its size
MAX_ROWS = 2**20  # as in Excel
MAX_COLUMNS = 200
ROWS_ABOVE_HEADINGS = 50
STATE_THE_ENCODING = "State the file's encoding, such as windows-1252 or windows-1257, or save it as CSV UTF-8."

# No statement has the prose that tells one 8-bit code page from another, so any such file is taken for this one.
_GUESS = "cp1252"
_UNSTATED = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", _GUESS]

# A number is a Decimal only where a spreadsheet held it as one. In a CSV file, everything is text.
Cell = str | Decimal
Row = list[Cell]


class Sheet(NamedTuple):
    name: str  # empty for a CSV file
    rows: list[tuple[int, Row]]  # those that hold anything, with their line numbers
    is_guessed: bool = False  # whether the letters outside ASCII may be others

    def place(self, number: int) -> str:
        return f"{self.name}, row {number}" if self.name else f"line {number}"


def unreadable(fault: str) -> Refusal:
    return Refusal("unreadable_statement", fault, status=422, field="file")


def read_sheets(content: bytes, *, encoding: str, is_headings: Callable[[Row], bool]) -> list[Sheet]:
    """A CSV file's delimiter is the one that gives it a row of headings."""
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
        if any(is_headings(row) for _, row in islice(_csv_rows(text, delimiter, in_one_column), ROWS_ABOVE_HEADINGS)):
            return [Sheet("", list(_csv_rows(text, delimiter, in_one_column)), is_guessed)]
    return [Sheet("", list(islice(_csv_rows(text, max(",;\t|", key=text[:5000].count)), ROWS_ABOVE_HEADINGS)))]


def _decode(content: bytes, encoding: str) -> tuple[str, bool]:
    """The text, and whether its encoding is a guess."""
    if encoding:
        try:
            return content.decode(encoding), False
        except (LookupError, ValueError) as error:
            raise Invalid({"encoding": f"The file cannot be read as {encoding}: {error}."}) from None
    # Figures and signs look like noise to the library, hence the threshold, and UTF-8 before its own ranking.
    matches = from_bytes(content, cp_isolation=_UNSTATED, threshold=1, preemptive_behaviour=False)
    if not (match := min(matches, key=lambda each: each.encoding != "utf_8", default=None)):
        raise unreadable(f"It cannot be read as text. {STATE_THE_ENCODING}")
    return str(match), match.encoding == _GUESS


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

    most = min(MAX_UNPACKED_BYTES, MAX_SWELLING * max(len(content), 2**20))
    try:
        if sum(part.file_size for part in ZipFile(BytesIO(content)).infolist()) <= most:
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
