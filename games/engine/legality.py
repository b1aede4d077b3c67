"""What a bet may do. The round asks these functions once, and offers and accepts exactly what they say."""

from collections.abc import Collection, Sequence

from games.engine.bets import Action, Bet, Hand
from games.engine.cards import Card, total, value_of
from games.engine.rules import Rules

_LEAST_TO_DOUBLE = {"9-11": 9, "10-11": 10}


def is_natural(bet: Bet) -> bool:
    cards = bet.hands[0].cards
    return len(bet.hands) == 1 and len(cards) == 2 and total(cards).points == 21


def offers(rules: Rules, bet: Bet, up: Card) -> list[Action]:
    """The choices before the peek, sorted; none if the bet has no offer."""
    offered = []
    natural = is_natural(bet)
    if value_of(up) == "A":
        if natural and rules.even_money:
            offered.append(Action.EVEN_MONEY)
        elif rules.insurance_pays != "none":
            offered.append(Action.INSURE)
    if rules.surrender == "early" and rules.peeks_under(value_of(up)) and not natural:
        offered.append(Action.SURRENDER)
    return [Action.DECLINE, *offered] if offered else []


def plays(rules: Rules, bet: Bet, hand: Hand, up: Card) -> list[Action]:
    """The choices on a hand that has two cards or more, sorted; none if it has ended or stands by itself."""
    if hand.done or total(hand.cards).points >= 21:
        return []
    if len(hand.cards) > 2:
        return [Action.HIT, Action.STAND]

    was_split = len(bet.hands) > 1
    may_add_stake = not (bet.insurance and rules.insurance_blocks_double_split)
    may_split = may_add_stake and _may_split(rules, bet, hand, up)
    if may_split and rules.forced_split:
        return [Action.FOLD, Action.SPLIT]
    if was_split and value_of(hand.cards[0]) == "A" and not rules.hit_split_aces:
        return [Action.SPLIT, Action.STAND] if may_split else []

    allowed = {
        Action.DOUBLE: may_add_stake and (rules.double_after_split or not was_split) and _may_double(rules, hand),
        Action.HIT: True,
        Action.SPLIT: may_split,
        Action.STAND: True,
        Action.SURRENDER: rules.surrender != "none" and not was_split,
    }
    return [action for action, is_allowed in allowed.items() if is_allowed]


def default_answer(actions: Collection[str], cards: Sequence[Card]) -> Action:
    """What the server answers for a silent player. It never stakes money, and draws only where a card cannot hurt."""
    if Action.DECLINE in actions:
        return Action.DECLINE
    if Action.FOLD in actions:
        return Action.FOLD
    points, soft = total(cards)
    if Action.HIT in actions and points <= (16 if soft else 11):
        return Action.HIT
    return Action.STAND


def _may_double(rules: Rules, hand: Hand) -> bool:
    points, soft = total(hand.cards)
    return rules.double_on == "any" or (not soft and _LEAST_TO_DOUBLE[rules.double_on] <= points <= 11)


def _may_split(rules: Rules, bet: Bet, hand: Hand, up: Card) -> bool:
    first, second = hand.cards
    pair = value_of(first)
    if pair != value_of(second) or (rules.split_on == "rank" and first[0] != second[0]):
        return False
    if len(bet.hands) >= rules.max_hands or (pair == "A" and len(bet.hands) > 1 and not rules.resplit_aces):
        return False
    return rules.forced_split is None or rules.forced_split.covers(pair, value_of(up))
