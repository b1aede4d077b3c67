"""Cards on a page."""

from collections.abc import Iterable, Sequence

from django.utils.html import format_html
from django.utils.safestring import SafeString

from games.engine.cards import points
from games.engine.settlement import has_blackjack
from operators.admin.display import joined

_SUITS = {"S": "♠", "H": "♥", "D": "♦", "C": "♣"}


def cards(faces: Iterable[str | None]) -> SafeString:
    """None is a card that lies face down."""
    return joined(map(_card, faces), "")


def dealer_hand(faces: Sequence[str | None]) -> SafeString:
    """Once every card lies face up, it gives the total too, or names a blackjack or a bust."""
    shown = [face for face in faces if face]
    if not shown or None in faces:
        return cards(faces)
    total = points(shown)
    label = "Blackjack" if has_blackjack(shown) else f"{total} · Bust" if total > 21 else total
    return format_html("{} {}", cards(faces), label)


def _card(face: str | None) -> SafeString:
    if not face:
        return SafeString('<span class="office-card office-face-down" title="Face down">?</span>')
    rank, suit = face[0], face[1]
    colour = " office-red" if suit in "HD" else ""
    return format_html('<span class="office-card{}">{}{}</span>', colour, rank.replace("T", "10"), _SUITS[suit])
