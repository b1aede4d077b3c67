"""Why a settled bet won, lost or pushed. Totals alone mislead: a 21 loses to a blackjack."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple
from uuid import UUID

from games.engine.bets import Outcome
from games.engine.cards import Card, points
from games.engine.settlement import has_blackjack
from games.engine.snapshot import group_of
from games.models import Bet, Decision

ENGLISH = {
    "hand": "Hand {number}: {reason}",
    "higher": "The player's {total} beats the dealer's {dealer}.",
    "lower": "The dealer's {dealer} beats the player's {total}.",
    "equal": "The player and the dealer both have {total}, which is a push.",
    "dealer_bust": "The dealer is bust with {dealer}.",
    "bust": "The player is bust with {total}, which loses whatever the dealer holds.",
    "blackjack": "The player has blackjack (21 with the first two cards), and the dealer does not.",
    "both_blackjack": "The player and the dealer both have blackjack, which is a push.",
    "dealer_blackjack": "The dealer has blackjack (21 with the first two cards), which beats the player's {total}.",
    "dealer_blackjack_21": "The dealer has blackjack (21 with the first two cards), which beats any other 21.",
    "split_21": "After a split, 21 with two cards is not a blackjack.",
    "even_money": "The player took even money, which pays 1 to 1 whatever the dealer holds.",
    "surrender": "The player surrendered, so half of the bet goes back.",
    "surrender_lost": "The player surrendered, but a late surrender loses the whole bet to the dealer's blackjack.",
    "fold": "The hand was folded instead of split, so it gets back the share of its stake that the rules set.",
    "original_bet": "The dealer's blackjack takes only the original bet, so the other stakes go back.",
    "insurance_won": "The insurance wins, because the dealer has blackjack.",
    "insurance_lost": "The insurance loses, because the dealer has no blackjack.",
}


# A click is rejected with one of these codes only if it was in time, and the operator's wallet then failed.
WALLET_FAILURES = ("wallet_too_slow", "wallet_unavailable")

# What reading a snapshot raises when it no longer fits its bets, as after tampering.
_MISMATCH = (LookupError, TypeError, ValueError)


class Hand(NamedTuple):
    cards: Sequence[Card]
    outcome: str | None
    returned: int | None


class Reason(NamedTuple):
    key: str  # of its sentence in ENGLISH
    hand: int | None = None  # its number, on the first reason for each hand of a split bet
    total: int = 0
    dealer: int = 0


def reasons_of(hands: Sequence[Hand], dealer: Sequence[Card], *, is_insured: bool) -> list[Reason]:
    reasons, is_split = [], len(hands) > 1
    for number, hand in enumerate(hands, 1):
        total = points(hand.cards)
        reasons.append(Reason(_key(hand, dealer), number if is_split else None, total, points(dealer)))
        if is_split and total == 21 and len(hand.cards) == 2:
            reasons.append(Reason("split_21"))
    if any(hand.returned and hand.outcome in (Outcome.LOSE, Outcome.BUST) for hand in hands):
        reasons.append(Reason("original_bet"))
    if is_insured:
        reasons.append(Reason("insurance_won" if has_blackjack(dealer) else "insurance_lost"))
    return reasons


def stored_reasons(bets: Sequence[Bet]) -> dict[UUID, list[Reason]]:
    """By bet, from its round's snapshot, in one query. A bet that is not settled, or does not fit it, has none."""
    answers = defaultdict(list)
    for bet_id, action in Decision.objects.filter(bet__in=bets).order_by("turn").values_list("bet", "action"):
        answers[bet_id].append(action)
    found: dict[UUID, list[Reason]] = {bet.id: [] for bet in bets}
    for bet in (each for each in bets if each.status == Bet.Status.SETTLED):
        with suppress(*_MISMATCH):
            shown = group_of(bet.round.snapshot, bet.seat, answers[bet.id])["hands"]
            hands = [Hand(hand["cards"], hand["outcome"], hand["returned"]) for hand in shown]
            found[bet.id] = reasons_of(hands, bet.round.snapshot["dealer"], is_insured=bool(bet.insurance_staked))
    return found


def in_words(reasons: Iterable[Reason], words: Mapping[str, str] = ENGLISH) -> str:
    """`words` has the keys of ENGLISH, in any language."""
    sentences = []
    for key, hand, total, dealer in reasons:
        sentence = words[key].format(total=total, dealer=dealer)
        sentences.append(words["hand"].format(number=hand, reason=sentence) if hand else sentence)
    return " ".join(sentences)


def _key(hand: Hand, dealer: Sequence[Card]) -> str:
    match hand.outcome:
        case Outcome.WIN:
            return "dealer_bust" if points(dealer) > 21 else "higher"
        case Outcome.LOSE if has_blackjack(dealer):
            return "dealer_blackjack_21" if points(hand.cards) == 21 else "dealer_blackjack"
        case Outcome.LOSE:
            return "lower"
        case Outcome.PUSH:
            return "both_blackjack" if has_blackjack(dealer) else "equal"
        case Outcome.SURRENDER if not hand.returned:
            return "surrender_lost"
    return Outcome(str(hand.outcome)).value
