"""A simulated table: its rules, strategy, shoe and round, laid out as one record for the kernels."""

from dataclasses import fields
from typing import Any

import numpy as np

from games.engine.cards import DECK, RANKS, VALUES
from games.engine.rules import ODDS_PERCENT, Rules
from games.engine.schema import RANGES
from games.maths.counters import HI_LO, ShoeState
from games.maths.exact.hands import AFTER, BUST, POINTS, SOFT, TEN
from games.maths.exact.moves import Move, Stage, max_hands, peeked
from games.maths.exact.strategy import optimal_strategy
from games.maths.simulation.kernels import play_rounds
from games.maths.simulation.totals import TRUE_COUNTS, Totals

_DECKS, _SEATS, _HANDS_AT_SEAT = (RANGES[key][1] for key in ("decks", "seats", "max_hands"))
_ROWS = BUST + 1

_RULES: list[Any] = [
    ("seats", np.int64),
    ("penetration_percent", np.int64),
    ("blackjack_pays", np.int64),
    ("fold_refund", np.int64),
    ("early_surrender", np.bool_),
    ("takes_original_bet", np.bool_),
    ("hit_split_aces", np.bool_),
    ("split_at_once", np.bool_),
    ("peeks", np.uint8, len(VALUES)),
    ("max_hands", np.uint8, len(VALUES)),
    ("pairs_as", np.uint8, len(RANKS)),  # two ranks are a pair if these are equal
    ("hi_lo", np.int8, len(RANKS)),
]
_SHOE: list[Any] = [
    ("random", np.uint64),
    ("size", np.int64),
    ("position", np.int64),
    ("round_start", np.int64),
    ("cut", np.int64),  # a round that ends here or later is the shoe's last
    ("running_count", np.int64),
    ("cards", np.uint8, _DECKS * len(DECK) + 1),  # the shuffle runs one place past the last card
]
_ROUND: list[Any] = [
    ("up", np.uint8),
    ("first_cards", np.uint8, _SEATS),
    ("second_cards", np.uint8, _SEATS),
    ("staked", np.int64, _SEATS),
    ("returned", np.int64, _SEATS),
    ("waiting_seconds", np.uint8, _HANDS_AT_SEAT),  # of split hands not yet played, the next to play last
    ("standing", np.int64),
    ("standing_seats", np.uint8, _SEATS * _HANDS_AT_SEAT),
    ("standing_points", np.uint8, _SEATS * _HANDS_AT_SEAT),
    ("standing_stakes", np.int64, _SEATS * _HANDS_AT_SEAT),
]
_BY_HAND: list[Any] = [
    ("points", np.uint8, _ROWS),
    ("dealer_draws", np.uint8, _ROWS),
    ("after", np.uint16, (BUST, len(VALUES))),
    ("plays", np.uint8, (len(Stage), _ROWS, len(VALUES))),
    ("offers", np.uint8, (len(Stage), BUST, len(VALUES))),
]
TABLE = np.dtype(_RULES + _SHOE + _ROUND + _BY_HAND, align=True)
_SUMS = np.dtype([(field.name, np.int64) for field in fields(Totals)], align=True)


class Table:
    """A table at which every seat bets one unit and plays optimal strategy. It starts on a fresh shoe."""

    def __init__(self, rules: Rules, seed: np.random.SeedSequence) -> None:
        self._tables = np.zeros(1, TABLE)
        self.record = self._tables[0]
        for name, value in _settings(rules).items():
            self.record[name] = value
        self.record["random"] = seed.generate_state(1, np.uint64)[0]
        strategy = optimal_strategy(rules)
        self.record["offers"] = strategy.offers
        self.record["plays"][:, :BUST] = strategy.plays
        self.record["plays"][:, BUST] = Move.STAND

    def play(self, rounds: int) -> dict[int, Totals]:
        """Plays more rounds, and returns their sums by the Hi-Lo true count before the deal."""
        by_count = np.zeros(len(TRUE_COUNTS), _SUMS)
        play_rounds(self._tables, by_count, rounds)
        return {count: Totals(*sums) for count, sums in zip(TRUE_COUNTS, by_count.tolist(), strict=True) if any(sums)}

    def shoes(self, rounds: int) -> list[list[tuple[ShoeState, int]]]:
        """Plays more rounds, and lists by shoe the state before each round and the first seat's result."""
        table, by_count = self._tables, np.zeros(len(TRUE_COUNTS), _SUMS)
        names = ("size", "position", "cut", "running_count")
        size, position, cut, running_count = (table[name] for name in names)
        staked, returned = table["staked"][0], table["returned"][0]
        shoes: list[list[tuple[ShoeState, int]]] = []
        for _ in range(rounds):
            state = ShoeState(size.item() - position.item(), running_count.item())
            if position.item() >= cut.item():
                state = ShoeState(size.item(), 0)
            if not shoes or state.cards_left > shoes[-1][-1][0].cards_left:
                shoes.append([])
            play_rounds(table, by_count, 1)
            shoes[-1].append((state, returned.item(0) - staked.item(0)))
        return shoes


def _settings(rules: Rules) -> dict[str, Any]:
    ranks = np.arange(len(RANKS))
    penetration = {"every_round": 0, "cut_card": rules.penetration_percent, "when_empty": 100}
    return {
        "seats": rules.seats,
        "penetration_percent": penetration[rules.reshuffle],
        "blackjack_pays": ODDS_PERCENT[rules.blackjack_pays],
        "fold_refund": rules.forced_split.fold_refund_percent if rules.forced_split else 0,
        "early_surrender": rules.surrender == "early",
        "takes_original_bet": rules.dealer_blackjack_takes == "original_bet",
        "hit_split_aces": rules.hit_split_aces,
        "split_at_once": rules.split_deal == "at_once",
        "peeks": peeked(rules),
        "max_hands": [max_hands(rules, pair) for pair in range(len(VALUES))],
        "pairs_as": ranks if rules.split_on == "rank" else ranks.clip(max=TEN),
        "hi_lo": [HI_LO[rank] for rank in RANKS],
        "size": rules.decks * len(DECK),
        "cards": np.resize(ranks, TABLE["cards"].shape),
        "points": np.append(POINTS, 0),
        "dealer_draws": np.append((POINTS < 17) | ((POINTS == 17) & SOFT & rules.dealer_hits_soft_17), False),
        "after": AFTER,
    }
