"""Optimal strategy for a rule set: the move for every hand, by the cards that it holds and the dealer's up card."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from games.engine.rules import ODDS_PERCENT, Rules
from games.maths.exact.dealer import BLACKJACK, Dealer
from games.maths.exact.hands import ACE, KEYS, NATURAL, OF_SIZE, PAIRS, Flags, Floats, Ints
from games.maths.exact.moves import Move, Stage, allowed_moves, given, move_values, peeked
from games.maths.exact.splits import Split, split_each_pair


@dataclass(frozen=True, eq=False)
class Strategy:
    rules: Rules
    chances: Floats  # [hand, up, ending]: of the hand's cards in one order, that up card and that ending
    shown: Floats  # [hand, up]: the same, whatever the ending
    blackjack: Floats  # [hand, up]: the chance that the dealer has one
    values: Floats  # [move, hand, up]: the expected result in initial bets, before any peek
    allowed: Flags  # [stage, move, hand, up]
    plays: Ints  # [stage, hand, up]
    offers: Ints  # [stage, hand, up]: the answer before the peek, DECLINE where nothing is offered
    splits: list[Split]  # by pair; none if the rules have no split


@lru_cache(maxsize=16)
def optimal_strategy(rules: Rules) -> Strategy:
    """Solves the rules. The latest results are cached, at about 6 MB each."""
    return solve(rules, Dealer(rules.decks, rules.dealer_hits_soft_17))


def solve(rules: Rules, dealer: Dealer) -> Strategy:
    chances = dealer.chances(KEYS)
    shown = np.einsum("hue->hu", chances)
    blackjack = given(chances[:, :, BLACKJACK], shown)
    values, allowed = move_values(rules, chances, shown, blackjack), allowed_moves(rules)

    # Past two cards there is only hit or stand, at any stage.
    two_cards = OF_SIZE[2]
    hits = allowed[:, Move.HIT] & (values[Move.HIT] > values[Move.STAND])
    plays = np.where(hits, Move.HIT, Move.STAND)
    plays[:, two_cards] = _open_values(values, allowed).argmax(axis=1)
    splits = split_each_pair(rules, dealer, plays[Stage.SPLIT]) if rules.max_hands > 1 else []
    for hand, split in zip(PAIRS, splits, strict=False):
        values[Move.SPLIT, hand] = split.value
    open_values = _open_values(values, allowed)
    plays[:, two_cards] = open_values.argmax(axis=1)

    # Insurance never gains: even at one deck, no hand leaves a third of the cards as tens. Even money is insurance on
    # a natural, and published figures decline it too; `even_money_gain` says what that leaves out.
    offers = np.full_like(plays, Move.DECLINE)
    if rules.surrender == "early":
        offers[:, two_cards][(open_values.max(axis=1) < -0.5) & peeked(rules)] = Move.SURRENDER
    return Strategy(rules, chances, shown, blackjack, values, allowed, plays, offers, splits)


def even_money_gain(strategy: Strategy) -> float:
    """Returns what even money adds to a natural against an ace, in initial bets. It is below 0 at 3:2."""
    return 1 - ODDS_PERCENT[strategy.rules.blackjack_pays] / 100 * (1 - float(strategy.blackjack[NATURAL, ACE]))


def _open_values(values: Floats, allowed: Flags) -> Floats:
    """Returns the values of two-card hands, with -inf for moves that are not allowed: [stage, move, hand, up]."""
    return np.where(allowed[:, :, OF_SIZE[2]], values[:, OF_SIZE[2]], -np.inf)
