"""Cards, written as rank and suit (`AS`, `TD`), and what they add up to."""

from collections.abc import Sequence
from functools import lru_cache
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


def total(cards: Sequence[Card]) -> Total:
    """One ace counts 11 where that does not pass 21."""
    return _total(*map(POINTS.__getitem__, cards))


@lru_cache(maxsize=16_384)
def _total(*points: int) -> Total:
    hard = sum(points)
    if hard <= 11 and 1 in points:
        return Total(hard + 10, True)
    return Total(hard, False)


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
