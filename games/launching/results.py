"""The result of each hand in words, with its reason."""

from collections.abc import Sequence
from typing import NamedTuple

from events.formats import Json
from games.engine.bets import Outcome
from games.engine.cards import Card, points
from games.engine.settlement import has_blackjack


class Result(NamedTuple):
    label: str
    why: str


_WHATEVER_THE_DEALER_DREW = {
    Outcome.BLACKJACK: Result("Blackjack", "The first two cards were a blackjack, and the dealer had none."),
    Outcome.BUST: Result("Bust", "The hand went over 21, so it lost."),
    Outcome.EVEN_MONEY: Result("Even money", "The player had their blackjack paid 1 to 1, whatever the dealer had."),
    Outcome.FOLD: Result("Folded", "The hand was given up instead of being split."),
}


def dealer_total(dealer: Sequence[Card]) -> str:
    if has_blackjack(dealer):
        return "Blackjack"
    return f"{points(dealer)}, bust" if points(dealer) > 21 else str(points(dealer))


def explain_insurance(dealer: Sequence[Card]) -> Result:
    if has_blackjack(dealer):
        return Result("Won", "The dealer had a blackjack.")
    return Result("Lost", "The dealer had no blackjack.")


def explain_hand(hand: Json, dealer: Sequence[Card]) -> Result:
    """Explains a hand of a settled round."""
    label, why = _result(hand, dealer)
    if hand["outcome"] in (Outcome.LOSE, Outcome.BUST) and hand["returned"]:
        why += " At this table the dealer's blackjack takes only the original bet."
    return Result(label, why)


def _result(hand: Json, dealer: Sequence[Card]) -> Result:
    if result := _WHATEVER_THE_DEALER_DREW.get(hand["outcome"]):
        return result
    if hand["outcome"] == Outcome.SURRENDER:
        if hand["returned"]:
            return Result("Surrendered", "The hand was given up for half of its stake.")
        return Result("Surrendered", "A late surrender does not count against the dealer's blackjack.")
    if hand["outcome"] == Outcome.PUSH and has_blackjack(dealer):
        return Result("Push", "The hand and the dealer both had a blackjack.")
    label, why = _showdown(hand, dealer)
    if len(hand["cards"]) == 2 and points(hand["cards"]) == 21:
        why += " After a split, 21 in two cards is not a blackjack."
    return Result(label, why)


def _showdown(hand: Json, dealer: Sequence[Card]) -> Result:
    held, to_beat = points(hand["cards"]), points(dealer)
    if hand["outcome"] == Outcome.PUSH:
        return Result("Push", f"The hand and the dealer both had {held}.")
    if hand["outcome"] == Outcome.WIN:
        why = f"The dealer went over 21, with {to_beat}." if to_beat > 21 else f"{held} beats the dealer's {to_beat}."
        return Result("Won", why)
    if has_blackjack(dealer):
        return Result("Lost", "The dealer had a blackjack, which beats every other hand, a 21 too.")
    return Result("Lost", f"The dealer's {to_beat} beats {held}.")
