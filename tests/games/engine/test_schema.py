import pytest

from games.engine.rules import PRESETS
from games.engine.schema import InvalidRules, parse_rules

CHART = {"chart": {"8": "23456789TA"}, "fold_refund_percent": 80}


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"dekcs": 6}, "dekcs"),
        ({"decks": 9}, "decks"),
        ({"decks": True}, "decks"),
        ({"decks": 6.0}, "decks"),
        ({"peek": "always"}, "peek"),
        ({"peek": ["ace"]}, "peek"),
        ({"even_money": 1}, "even_money"),
        ({"preset": "vegas"}, "preset"),
        ({"reshuffle": "cut_card"}, "reshuffle, penetration_percent"),
        ({"penetration_percent": 50}, "reshuffle, penetration_percent"),
        ({"reshuffle": "cut_card", "penetration_percent": 91}, "penetration_percent"),
        ({"forced_split": CHART | {"fold_refund_percent": 101}}, "forced_split"),
        ({"forced_split": CHART | {"chart": {"X": "2"}}}, "forced_split"),
        ({"forced_split": CHART | {"chart": {"T": "2", "10": "3"}}}, "forced_split"),
        ({"shared_seats": True}, "shared_seats, forced_split, max_hands"),
        ({"forced_split": CHART}, "forced_split, insurance_blocks_double_split"),
        ({"decks": 1, "seats": 6}, "seats, max_hands, decks"),
    ],
)
def test_a_refused_rule_set_names_its_keys(changes, named):
    with pytest.raises(InvalidRules) as refusal:
        parse_rules({"preset": "european"} | changes)
    assert list(refusal.value.problems) == [named]


def test_the_one_deck_game_has_room_for_five_seats():
    assert parse_rules({"preset": "acite", "decks": 1, "seats": 5}).seats == 5


def test_rules_are_read_as_people_type_them():
    typed = {"preset": " Live-Shared ", "blackjack_pays": "3 : 2", "peek": "ACE_AND_TEN"}
    assert parse_rules(typed) == PRESETS["live-shared"]
    chart = {"chart": {"a": "a, 10, 2"}, "fold_refund_percent": 50}
    assert parse_rules(typed | {"forced_split": chart}).forced_split.chart == (("A", "2TA"),)


def test_leaving_the_cut_card_drops_the_presets_penetration():
    assert parse_rules({"preset": "live-shared", "reshuffle": "every_round"}).penetration_percent is None


@pytest.mark.parametrize(
    ("rules", "step"),
    [
        ("european", 2),
        ("acite", 2),
        ("live-shared", 10),
        ({"preset": "european", "blackjack_pays": "6:5"}, 10),
        ({"preset": "european", "blackjack_pays": "1:1", "insurance_pays": "none"}, 1),
        ({"preset": "live-shared", "forced_split": CHART | {"fold_refund_percent": 33}}, 100),
    ],
)
def test_the_step_is_the_smallest_bet_with_whole_payouts(rules, step):
    assert parse_rules(rules).step == step
