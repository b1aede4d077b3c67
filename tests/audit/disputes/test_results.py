"""Every result says why, on each page and in the letter."""

import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from audit.disputes.telling.voice import Voice
from games.engine.bets import Action
from games.engine.cards import DECK, points
from games.engine.round import Round
from games.engine.schema import parse_rules
from games.results import Hand, reasons_of
from tests.rig import scenes


def test_a_21_that_lost_to_a_blackjack_says_so_everywhere(casino, case_on, officer, letter):
    casino.add_table("no-peek", {"preset": "european", "peek": "never"})
    anna = casino.seat("anna", "no-peek")
    assert anna.bet(cards="5 T 6 A T").ok and anna.decide("hit").ok
    dispute = case_on(scenes.scene_of(anna))
    bet = dispute.bets.get()

    why = "The dealer has blackjack (21 with the first two cards), which beats any other 21."
    for page in (dispute, bet, bet.round, f"{reverse('admin:find_round')}?player=anna"):
        assert why in officer.read(page), page
    for text in (officer.read(dispute), officer.read(bet.round), letter(dispute)):
        assert "Dealer Blackjack" in text and "Dealer 21" not in text
    assert why in letter(dispute).partition("Step by step")[0]
    assert "Il mazziere ha blackjack" in letter(dispute, "it") and "Krupjē ir acīte" in letter(dispute, "lv")


def test_each_round_of_a_streak_says_why(streak, letter):
    listed = letter(streak).partition("The rounds Time")[2].partition("Round of")[0]
    assert (listed.count("The dealer's 20 beats"), listed.count("The player's 20 beats")) == (2, 1)


def reasons(round):
    [bet] = round.bets.values()
    hands = [Hand(each.cards, each.outcome, sum(stake.returned_percent for stake in each.stakes)) for each in bet.hands]
    return reasons_of(hands, round.dealer, is_insured=Action.INSURE in bet.answers)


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
    assert expected in Voice("en", "UTC").reasons(reasons(round))


@given(st.sampled_from(["european", "acite", "live-shared"]), st.randoms(use_true_random=True))
def test_any_hand_has_a_reason_in_each_language_that_agrees_with_its_outcome(preset, random):
    round = Round(parse_rules(preset), [("a", 1, 100)], iter(lambda: random.choice(DECK), None))
    while round.waiting:
        round.answer("a", random.choice(round.waiting["a"]))
    found = reasons(round)
    assert all(Voice(language, "UTC").reasons(found) for language in ("en", "it", "lv"))
    for number, hand in enumerate(round.bets["a"].hands, 1):
        reason = next(each for each in found if each.hand in (number, None))
        assert (reason.key in ("higher", "dealer_bust")) == (hand.outcome == "win")
        assert reason.key != "lower" or points(hand.cards) < points(round.dealer) <= 21
