"""The typeface, and the one way from a string to the page."""

import unicodedata
from importlib.resources import files
from xml.sax.saxutils import escape

from reportlab.lib.colors import Color, HexColor
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Paragraph

REGULAR, STRONG = "SourceSansPro-Regular", "SourceSansPro-Semibold"
INK, SUBTLE, LINE, WASH = (HexColor(each) for each in ("#111827", "#5b6472", "#d5d9e0", "#f3f4f6"))
ACCENT, GOOD, WARNING, BAD = (HexColor(each) for each in ("#14532d", "#166534", "#92400e", "#b91c1c"))

BODY = ParagraphStyle("body", fontName=REGULAR, fontSize=10, leading=13.5, textColor=INK, spaceAfter=6)
TITLE = ParagraphStyle("title", BODY, fontName=STRONG, fontSize=20, leading=24, spaceAfter=4)
HEADING = ParagraphStyle(
    "heading", BODY, fontName=STRONG, fontSize=13, leading=16, textColor=ACCENT, spaceBefore=14, spaceAfter=5
)
SUBHEADING = ParagraphStyle("subheading", BODY, fontName=STRONG, fontSize=10.5, spaceBefore=8, spaceAfter=4)
NOTE = ParagraphStyle("note", BODY, fontSize=8.5, leading=11, textColor=SUBTLE)
CELL = ParagraphStyle("cell", BODY, fontSize=9, leading=11.5, spaceAfter=0)
LABEL = ParagraphStyle("label", CELL, textColor=SUBTLE)


def _load(name: str) -> frozenset[int]:
    font = TTFont(name, str(files("font_source_sans_pro") / "files" / f"{name}.ttf"))
    registerFont(font)
    return frozenset(font.face.charToGlyph)


_DRAWABLE = _load(REGULAR) & _load(STRONG)


def drawable(text: object) -> str:
    """Keeps Latin, Greek and Cyrillic letters. Any other becomes its code point, so that none vanishes unseen."""
    lines = unicodedata.normalize("NFC", str(text)).expandtabs(1).splitlines()
    return "\n".join("".join(map(_glyph, line)) for line in lines)


def _glyph(character: str) -> str:
    is_seen = ord(character) in _DRAWABLE and unicodedata.category(character)[0] != "C"
    return character if is_seen else f"[U+{ord(character):04X}]"


def words(
    text: object,
    style: ParagraphStyle = BODY,
    *,
    strong: bool = False,
    colour: Color | None = None,
    right: bool = False,
) -> Paragraph:
    """Makes a paragraph of escaped text. ReportLab's markup can load files and URLs, so no other code makes one."""
    if strong or colour or right:
        style = style.clone(style.name)
        style.fontName = STRONG if strong else style.fontName
        style.textColor = colour or style.textColor
        style.alignment = TA_RIGHT if right else style.alignment
    return Paragraph(escape(drawable(text)).replace("\n", "<br/>"), style)
