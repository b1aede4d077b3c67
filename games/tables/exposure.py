"""The most that one round can cost the house."""

from typing import NamedTuple

from games.engine.rules import Rules


class WorstCase(NamedTuple):
    paid: int  # stakes included
    lost: int  # beyond the stakes


def worst_case(*, rules: Rules, max_bet: int, seats: int) -> WorstCase:
    """An upper bound for the greatest bet on each of these seats: every hand is split, doubled and won."""
    can_split = not rules.forced_split or bool(rules.forced_split.chart)
    hands = rules.max_hands if can_split else 1
    stakes = max(2, hands * (2 if rules.double_after_split else 1))
    bets = max_bet * min(seats, rules.seats)
    return WorstCase(paid=2 * stakes * bets, lost=stakes * bets)
