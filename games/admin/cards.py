"""Cards on a page."""

from collections.abc import Iterable

from django.utils.html import format_html
from django.utils.safestring import SafeString

from operators.admin.display import joined

_SUITS = {"S": "♠", "H": "♥", "D": "♦", "C": "♣"}


def cards(faces: Iterable[str | None]) -> SafeString:
    """None is a card that lies face down."""
    return joined(map(_card, faces), "")


def _card(face: str | None) -> SafeString:
    if not face:
        return SafeString('<span class="office-card office-face-down" title="Face down">?</span>')
    rank, suit = face[0], face[1]
    colour = " office-red" if suit in "HD" else ""
    return format_html('<span class="office-card{}">{}{}</span>', colour, rank.replace("T", "10"), _SUITS[suit])
