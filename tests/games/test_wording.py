import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.engine.bets import Action, Outcome
from games.engine.cards import DECK, points
from games.engine.round import Round
from games.engine.schema import parse_rules
from games.translation import ENGLISH, Translator
from games.wording import Hand, action_label, explain_result, hand_label


def reasons(round, t=ENGLISH):
    [bet] = round.bets.values()
    hands = [Hand(each.cards, each.outcome, sum(stake.returned_percent for stake in each.stakes)) for each in bet.hands]
    return explain_result(t, hands, round.dealer, is_insured=Action.INSURE in bet.answers)


@pytest.mark.parametrize(
    ("rules", "ranks", "answers", "expected"),
    [
        ({}, "T9TT", "stand", "The player's 20 beats the dealer's 19."),
        ({}, "T6TT9", "stand", "The dealer is bust with 25."),
        ({}, "TT9T", "stand", "The dealer's 20 beats the player's 19."),
        ({}, "TTTT", "stand", "The player and the dealer both have 20, which is a push."),
        ({}, "T76T9", "hit", "The player is bust with 25, which loses whatever the dealer holds."),
        ({}, "A9TT", "", "The player has blackjack (21 with the first two cards), and the dealer does not."),
        ({}, "ATTA", "", "The player and the dealer both have blackjack, which is a push."),
        ({}, "AAT9", "even_money", "The player took even money, which pays 1 to 1 whatever the dealer holds."),
        ({}, "TA9T", "insure", "beats the player's 19. The insurance wins, because the dealer has blackjack."),
        ({}, "TAT8", "insure stand", "dealer's 19. The insurance loses, because the dealer has no blackjack."),
        ({}, "A9ATT9", "split stand", "Hand 1: The player's 21 beats the dealer's 19. After a split, 21 with two"),
        ({"surrender": "late"}, "T96T", "surrender", "The player surrendered, so half of the bet goes back."),
        ({"surrender": "late"}, "TT6A", "surrender", "a late surrender loses the whole bet to the dealer's blackjack."),
        ({"dealer_blackjack_takes": "original_bet"}, "5T6A9", "double", "takes only the original bet"),
        ({"preset": "live-shared"}, "868T", "fold", "The hand was folded instead of split"),
    ],
)
def test_each_way_to_end_has_its_reason(rules, ranks, answers, expected):
    round = Round(parse_rules({"preset": "european"} | rules), [("a", 1, 100)], (f"{rank}S" for rank in ranks))
    round.follow({"a": answers.split()})
    assert expected in reasons(round)


@given(st.sampled_from(["european", "acite", "live-shared"]), st.randoms(use_true_random=True))
def test_any_hand_has_a_reason_in_each_language_that_agrees_with_its_outcome(preset, random):
    round = Round(parse_rules(preset), [("a", 1, 100)], iter(lambda: random.choice(DECK), None))
    while round.waiting:
        round.answer("a", random.choice(round.waiting["a"]))
    assert len({reasons(round, Translator(language)) for language in ("en", "it", "lv")}) == 3
    hands = round.bets["a"].hands
    for hand, reason in zip(hands, re.split(r"Hand \d: ", reasons(round))[-len(hands) :], strict=True):
        assert bool(re.match(r"The player's \d+ beats|The dealer is bust", reason)) == (hand.outcome == "win")
        assert not re.match(r"The dealer's \d+ beats", reason) or points(hand.cards) < points(round.dealer) <= 21


def test_every_action_and_outcome_has_a_label_of_its_own():
    assert len({action_label(ENGLISH, action) for action in Action} - set(Action)) == len(Action)
    assert len({hand_label(ENGLISH, 20, outcome) for outcome in Outcome}) == len(Outcome)
    assert action_label(ENGLISH, "{made up}") == "{made up}"
