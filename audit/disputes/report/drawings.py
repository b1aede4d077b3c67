"""Cards, the table and the clock, as vector drawings. The typeface has no suits, so those are drawn too."""

from collections.abc import Sequence
from math import ceil
from typing import Literal

from reportlab.graphics.shapes import Circle, Drawing, Group, Polygon, Rect, String
from reportlab.lib.colors import Color, HexColor, white
from reportlab.pdfbase.pdfmetrics import stringWidth

from audit.disputes.narrative.timeline import Timeline
from audit.pdf.blocks import WIDTH, box
from audit.pdf.text import ACCENT, BAD, GOOD, INK, LINE, REGULAR, STRONG, SUBTLE, drawable
from audit.verifier.story import HandPicture, Picture
from games.engine.cards import face_of
from games.translation import Translator
from games.wording import dealer_label, hand_label

Cards = Sequence[str | None]  # None lies face down

_BACK, _GOLD, _ALLOWED, _OUTAGE = (HexColor(each) for each in ("#7f1d1d", "#fde68a", "#86c9a3", "#d97706"))
_MARKS = {"asked": INK, "deadline": INK, "answer": GOOD, "click": BAD}
_SMALL, _LARGE = (21, 13), (26, 36)
_HANDS_IN_A_ROW, _ROW_HEIGHT = 2, 58


def hands_in_small(hands: Sequence[tuple[Cards, int | str | None]], width: float) -> Drawing:
    """Draws each hand's cards and then its total, wrapped to the width of a grid's cell."""
    (wide, high), group, top = _SMALL, Group(), 0.0
    in_a_row = int(width // (wide + 1))
    for cards, total in hands:
        for index, card in enumerate(cards):
            row, column = divmod(index, in_a_row)
            group.add(_card(card, column * (wide + 1), top - row * (high + 1) - high, _SMALL))
        row, column = divmod(len(cards) - (not total), in_a_row)
        if total:
            group.add(_text(str(total), column * (wide + 1) + 2, top - row * (high + 1) - high + 3.5, SUBTLE))
        top -= (row + 1) * (high + 1) + 1
    group.shift(0, -top)
    return _drawing(width, -top, group)


def tables(t: Translator, pictures: Sequence[tuple[str, Picture]]) -> Drawing:
    """Draws the dealer's and the player's own hands of each picture, side by side and under its caption."""
    width, gap = (WIDTH - 10) / 2, 10
    held = [[hand for bet in picture.bets if bet.mine for hand in bet.hands] for _, picture in pictures]
    height = 84 + _ROW_HEIGHT * max(1, *(ceil(len(hands) / _HANDS_IN_A_ROW) for hands in held))
    groups = []
    for index, ((caption, picture), hands) in enumerate(zip(pictures, held, strict=True)):
        group = _felt(t, picture, hands, width, height)
        group.add(_text(caption, 0, height + 5, SUBTLE))
        group.shift(index * (width + gap), 8)
        groups.append(group)
    return _drawing(WIDTH, height + 26, *groups)


def clock(t: Translator, timeline: Timeline) -> Drawing:
    left, length, bar = 4, WIDTH - 8, Group()
    bar.add(box(left, 0, length, 8, LINE))
    bar.add(box(left, 0, length * timeline.deadline, 8, _ALLOWED))
    for start, span in timeline.outages:
        bar.add(box(left + length * start, -5, length * span, 3.5, _OUTAGE))
    entries = [(each.kind, f"{each.label} {each.time}") for each in timeline.marks]
    for mark in timeline.marks:
        bar.add(_mark(mark.kind, left + length * mark.at, 4, 1.0))
    x, y = 0.0, -18.0
    for kind, label in entries + [("outage", t("Disconnected"))] * bool(timeline.outages):
        room = 24 + stringWidth(label, REGULAR, 8.5)
        x, y = (0, y - 13) if x + room > WIDTH + 12 else (x, y)
        bar.add(_mark(kind, x + 4, y + 3, 0.6))
        bar.add(_text(label, x + 11, y, INK))
        x += room
    bar.shift(0, 10 - y)
    return _drawing(WIDTH, 26 - y, bar)


def _felt(t: Translator, picture: Picture, hands: Sequence[HandPicture], width: float, height: float) -> Group:
    felt = Group(box(0, 0, width, height, ACCENT, radius=12))
    dealer = " ".join([t("Dealer"), dealer_label(t, picture.dealer)]).strip()
    felt.add(_row_of_cards(picture.dealer, width / 2, height - 48, width - 20))
    felt.add(_text(dealer, width / 2, height - 60, white, "middle"))
    for index, hand in enumerate(hands):
        row, column = divmod(index, _HANDS_IN_A_ROW)
        room = width / min(_HANDS_IN_A_ROW, len(hands) - row * _HANDS_IN_A_ROW)
        middle, bottom = room * (column + 0.5), height - 114 - row * _ROW_HEIGHT
        felt.add(_row_of_cards(hand.cards, middle, bottom, room - 12))
        arrow = "→ " if hand.active and len(hands) > 1 else ""
        label = " ".join([arrow + t("Player"), hand_label(t, hand.total, hand.outcome)])
        felt.add(_text(label, middle, bottom - 12, _GOLD, "middle"))
    return felt


def _row_of_cards(cards: Cards, middle: float, y: float, room: float) -> Group:
    """Draws cards in a row, and shrinks them where they would not fit."""
    pitch = _LARGE[0] + 3
    scale = min(1.0, room / (pitch * len(cards) or 1))
    group = Group(*(_card(card, (index - len(cards) / 2) * pitch + 1.5, 0, _LARGE) for index, card in enumerate(cards)))
    group.transform = (scale, 0, 0, scale, middle, y)
    return group


def _card(card: str | None, x: float, y: float, size: tuple[int, int]) -> Group:
    edge = box(0, 0, *size, white if card else _BACK, radius=2)
    edge.setProperties({"strokeColor": SUBTLE, "strokeWidth": 0.4})
    group = Group(edge)
    if card:
        face = face_of(card)
        rank, colour = face.rank, BAD if face.is_red else INK
        rank_x, rank_y, points = (13, 20, 14) if size == _LARGE else (6.5, 3.5, 8.5)
        group.add(String(rank_x, rank_y, rank, fontName=STRONG, fontSize=points, fillColor=colour, textAnchor="middle"))
        suit = _suit(face.suit, colour)
        suit.transform = (5.5, 0, 0, 5.5, 13, 10) if size == _LARGE else (3.4, 0, 0, 3.4, 15.5, 6.5)
        group.add(suit)
    group.shift(x, y)
    return group


def _suit(suit: str, colour: Color) -> Group:
    """Draws a suit within a square from -1 to 1."""
    stem = [0, 0, -0.35, -1, 0.35, -1]
    outlines: dict[str, tuple[list[tuple[float, float, float]], list[list[float]]]] = {
        "D": ([], [[0, 1.05, 0.8, 0, 0, -1.05, -0.8, 0]]),
        "H": ([(-0.46, 0.45, 0.5), (0.46, 0.45, 0.5)], [[-0.87, 0.16, 0, 0.45, 0.87, 0.16, 0, -1]]),
        "S": ([(-0.45, -0.2, 0.45), (0.45, -0.2, 0.45)], [[-0.79, 0.1, 0, -0.3, 0.79, 0.1, 0, 1.05], stem]),
        "C": ([(0, 0.56, 0.44), (-0.52, -0.18, 0.44), (0.52, -0.18, 0.44), (0, 0.05, 0.25)], [stem]),
    }
    circles, polygons = outlines[suit]
    return Group(
        *(Circle(*each, fillColor=colour, strokeColor=None) for each in circles),
        *(Polygon(each, fillColor=colour, strokeColor=None) for each in polygons),
    )


def _mark(kind: str, x: float, y: float, scale: float) -> Rect | Circle:
    if kind == "outage":
        return box(x - 4, y - 1.5, 8, 3.5, _OUTAGE)
    if kind in ("asked", "deadline"):
        return box(x - 0.7, y - 9 * scale, 1.4, 18 * scale, _MARKS[kind])
    return Circle(x, y, 4.5 * scale, fillColor=_MARKS[kind], strokeColor=white, strokeWidth=0.8)


def _text(text: str, x: float, y: float, colour: Color, anchor: Literal["start", "middle"] = "start") -> String:
    return String(x, y, drawable(text), fontName=REGULAR, fontSize=8.5, fillColor=colour, textAnchor=anchor)


def _drawing(width: float, height: float, *groups: Group) -> Drawing:
    return Drawing(width, height, *groups, initialFontName=REGULAR)
