"""How the demo's players decide: roughly by basic strategy, with an occasional mistake."""

from collections.abc import Sequence
from random import Random

from games.engine.bets import Action
from games.engine.cards import POINTS, Card, total

MISTAKE_RATE = 0.04

# The dealer's up cards (an ace is 11) against which a pair is split, and a total is doubled.
_SPLITS = {
    1: range(2, 12),
    8: range(2, 12),
    2: range(2, 8),
    3: range(2, 8),
    7: range(2, 8),
    6: range(2, 7),
    9: range(2, 7),
}
_HARD_DOUBLES = {9: range(3, 7), 10: range(2, 10), 11: range(2, 10)}
_SOFT_DOUBLES = {15: range(4, 7), 16: range(4, 7), 17: range(3, 7), 18: range(3, 7)}


def choose(actions: Sequence[str], cards: Sequence[Card], up_card: Card, random: Random) -> str:
    if Action.DECLINE in actions:
        return random.choice(actions)
    points, soft = total(cards)
    if points < 17 and random.random() < MISTAKE_RATE:
        return random.choice(actions)
    up = total([up_card]).points
    wishes = {
        Action.SPLIT: Action.FOLD in actions or up in _SPLITS.get(POINTS[cards[0]], ()),
        Action.SURRENDER: points == 16 and not soft and up >= 9,
        Action.DOUBLE: up in (_SOFT_DOUBLES if soft else _HARD_DOUBLES).get(points, ()),
        Action.HIT: points < (18 + (up >= 9) if soft else 17 if up >= 7 else 12 + (up <= 3)),
    }
    wished = [action for action, wanted in wishes.items() if wanted and action in actions]
    return wished[0] if wished else Action.STAND if Action.STAND in actions else actions[0]
