"""Writes every CSV file. Archives are verified by comparing their bytes, so this output must never change."""

import csv
from collections.abc import Iterable, Iterator
from types import SimpleNamespace

_FORMULA_STARTS = tuple("=+-@＝＋－＠'")


def csv_lines(rows: Iterable[Iterable[object]], *, quote_text: bool = False) -> Iterator[str]:
    """Yields a line for each row. With `quote_text`, every cell but a number is in quotation marks."""
    echo = SimpleNamespace(write=str)  # `writerow` returns what its file's `write` returns
    writer = csv.writer(echo, quoting=csv.QUOTE_NONNUMERIC if quote_text else csv.QUOTE_MINIMAL)
    return (writer.writerow(map(_escape_formula, row)) for row in rows)


def _escape_formula(cell: object) -> object:
    """Puts an apostrophe before text that a spreadsheet would run, and before one that is there already."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell
