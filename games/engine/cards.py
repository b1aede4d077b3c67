"""Cards, written as rank and suit (`AS`, `TD`), and what they add up to."""

from collections.abc import Sequence
from typing import NamedTuple

Card = str

RANKS = "A23456789TJQK"
SUITS = "SHDC"
DECK: tuple[Card, ...] = tuple(rank + suit for suit in SUITS for rank in RANKS)
POINTS: dict[Card, int] = {card: min(RANKS.index(card[0]) + 1, 10) for card in DECK}

# The ten values that a card can have, as charts name them: `T` is any ten-value card.
VALUES = "A23456789T"


class Total(NamedTuple):
    points: int
    soft: bool


class Face(NamedTuple):
    """What is printed on a card."""

    rank: str
    suit: str
    symbol: str
    is_red: bool


def face_of(card: Card) -> Face:
    rank, suit = card[0], card[1]
    return Face(rank.replace("T", "10"), suit, "♠♥♦♣"[SUITS.index(suit)], suit in "HD")


def points(cards: Sequence[Card]) -> int:
    """Returns the best total, in which one ace counts 11 where that does not pass 21."""
    hard = for_ace = 0
    for card in cards:
        hard += (value := POINTS[card])
        if value == 1:
            for_ace = 10
    return hard + for_ace if hard <= 11 else hard


def total(cards: Sequence[Card]) -> Total:
    best = points(cards)
    return Total(best, best > sum(POINTS[card] for card in cards))


def value_of(card: Card) -> str:
    return VALUES[POINTS[card] - 1]


def parse_cards(text: str) -> list[Card]:
    """Read cards as people type them: `10d, as` is `TD AS`."""
    cards = []
    for word in text.replace(",", " ").split():
        card = word.upper().replace("10", "T")
        if card not in POINTS:
            raise ValueError(f"{word!r} is not a card; write a rank and a suit, such as AS or 10d")
        cards.append(card)
    return cards
