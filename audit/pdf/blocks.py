"""Headings, tables and boxes. A cell is any value, which is shown as text, or a flowable such as a drawing."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from reportlab.graphics.shapes import Rect
from reportlab.lib.colors import Color
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.platypus import CondPageBreak, Flowable, Table

from audit.pdf.text import ACCENT, CELL, HEADING, LABEL, LINE, REGULAR, SUBHEADING, WASH, words

MARGIN = 20 * mm
WIDTH = A4[0] - 2 * MARGIN

_CELLS: list[Any] = [
    ("FONTNAME", (0, 0), (-1, -1), REGULAR),
    ("VALIGN", (0, 0), (-1, -1), "TOP"),
    ("LEFTPADDING", (0, 0), (-1, -1), 3),
    ("RIGHTPADDING", (0, 0), (-1, -1), 3),
]


def heading(text: object, *, minor: bool = False, room: float = 30 * mm) -> list[Flowable]:
    """Makes a heading, which moves to the next page unless there is this much room for what follows it."""
    return [CondPageBreak(room), words(text, SUBHEADING if minor else HEADING)]


def facts(pairs: Iterable[tuple[object, object]], *, label_width: float = 42 * mm) -> Flowable:
    """Lists labelled values, one to a line."""
    rows = [[_cell(label, LABEL), _cell(value, CELL)] for label, value in pairs]
    tight = [("TOPPADDING", (0, 0), (-1, -1), 1.5), ("BOTTOMPADDING", (0, 0), (-1, -1), 1.5)]
    return _table(rows, [label_width, WIDTH - label_width], [("LEFTPADDING", (0, 0), (0, -1), 0), *tight])


def grid(
    headings: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    widths: Sequence[float] = (),
    right: Collection[int] = (),
    marked: Collection[int] = (),
) -> Flowable:
    """`widths` are shares of the page, `right` the columns that hold numbers, and `marked` the rows to shade."""
    shares = widths or [1] * len(headings)
    cells = [[_cell(each, LABEL, column in right) for column, each in enumerate(headings)]]
    cells += [[_cell(each, CELL, column in right) for column, each in enumerate(row)] for row in rows]
    style: list[Any] = [("LINEBELOW", (0, 0), (-1, -1), 0.4, LINE)]
    style += [("BACKGROUND", (0, row + 1), (-1, row + 1), WASH) for row in marked]
    return _table(cells, [WIDTH * share / sum(shares) for share in shares], style, repeated=1)


def callout(*paragraphs: Flowable, colour: Color = ACCENT) -> Flowable:
    """Makes a shaded box, for what the reader must not miss."""
    style = [
        ("BACKGROUND", (0, 0), (-1, -1), WASH),
        ("LINEBEFORE", (0, 0), (0, -1), 2.5, colour),
        *((f"{side}PADDING", (0, 0), (-1, -1), 9) for side in ("LEFT", "RIGHT")),
        ("TOPPADDING", (0, 0), (-1, 0), 7),
        ("BOTTOMPADDING", (0, -1), (-1, -1), 8),
    ]
    return _table([[each] for each in paragraphs], [WIDTH], style)


def box(x: float, y: float, width: float, height: float, colour: Color, radius: float = 0) -> Rect:
    """Makes a filled rectangle with no outline, for a drawing."""
    style: dict[str, Any] = {"fillColor": colour, "strokeColor": None}
    return Rect(x, y, width, height, radius, radius, **style)


def _cell(value: object, style: ParagraphStyle, right: bool = False) -> Flowable:
    return value if isinstance(value, Flowable) else words(value, style, right=right)


def _table(cells: list[list[Flowable]], widths: list[float], style: list[Any], repeated: int = 0) -> Flowable:
    # A row is split only if it is taller than what is left of the page by far; without that, a long text is an error.
    return Table(cells, widths, style=_CELLS + style, repeatRows=repeated, splitInRow=60, spaceAfter=8, hAlign="LEFT")
