import pytest

from games.engine.schema import parse_rules
from games.models import Shoe
from games.tables.changes import change_rules
from tests.rig.casino import by_test


def test_a_win_returns_twice_the_bet(anna):
    dealt = anna.bet(200, cards="T 9 T 8").ok
    (bet,) = dealt["round"]["bets"]
    assert (dealt["balance"], dealt["round"]["status"], bet["returned"]) == (9800, "playing", None)
    assert (bet["actions"], bet["turn"], bet["hands"][0]["total"]) == (["double", "hit", "split", "stand"], 0, 20)

    settled = anna.decide("stand").ok
    (bet,) = settled["round"]["bets"]
    assert (settled["balance"], settled["round"]["status"], settled["round"]["dealer_total"]) == (10200, "settled", 17)
    assert (bet["staked"], bet["returned"], bet["hands"][0]["outcome"], bet["actions"]) == (200, 400, "win", [])


def test_a_natural_settles_in_the_answer_to_the_bet(anna):
    view = anna.bet(200, cards="A 789 T .").ok
    assert (view["round"]["status"], view["balance"]) == ("settled", 10300)


@pytest.mark.parametrize("currency", ["JPY", "KWD"])
def test_money_is_minor_units_whatever_the_decimals(casino, currency):
    player = casino.seat("kenji", currency=currency, funds=1000)
    view = player.bet(102, cards="A 789 T .").ok
    assert (view["balance"], view["decimals"]) == (1153, {"JPY": 0, "KWD": 3}[currency])
    assert casino.balance("kenji", "EUR") == 0


def test_each_split_hand_shows_its_own_stake_and_result(anna):
    anna.bet(100, cards="T 9 T T T 234")
    anna.decide("split")
    anna.decide("stand")
    (bet,) = anna.own_bets(anna.decide("stand").ok)
    assert [(hand["stake"], hand["outcome"], hand["returned"]) for hand in bet["hands"]] == [
        (100, "win", 200),
        (100, "lose", 0),
    ]


def test_insurance_is_paid_only_at_settlement_and_shown_apart(anna):
    assert anna.bet(100, cards="T A T T").ok["round"]["status"] == "offers"
    view = anna.decide("insure").ok
    (bet,) = anna.own_bets(view)
    assert (bet["staked"], bet["returned"], bet["insurance"]) == (150, 150, {"stake": 50, "returned": 150})
    assert view["balance"] == 10_000


def test_seats_are_played_in_rising_order(casino):
    casino.add_table("three", {"preset": "european", "seats": 3})
    player = casino.seat("anna", "three")
    view = player.bet(100, seats=[3, 1], cards="T T 789 T T .").ok
    on_three, on_one = player.own_bets(view)
    assert (on_three["actions"], on_one["active_hand"]) == ([], 0)
    assert player.decide("stand", on_three).refusal == (409, "not_your_turn")
    assert player.own_bets(player.decide("stand", on_one).ok)[0]["actions"]


def test_a_player_has_one_open_round_and_finds_it_from_a_new_session(casino, anna):
    opened = anna.bet(100, cards="T 9 T .").ok["round"]
    again = casino.open_session("anna", currency="JPY")
    assert again.view()["round"] == opened
    assert again.bet(100).refusal == (409, "round_in_play")
    assert again.decide("double").ok["round"]["bets"][0]["staked"] == 200
    assert casino.balance("anna", "JPY") == 0


def test_players_at_a_private_table_have_shoes_of_their_own(casino, anna):
    boris = casino.seat("boris")
    anna.bet(100, cards="T 9 T .")
    assert boris.view()["round"] is None
    assert boris.view()["next_commitment"] not in (anna.view()["next_commitment"], anna.view()["shoe"]["commitment"])


def test_the_commitment_shown_before_the_bet_is_the_shoe_that_is_dealt(anna, command):
    promised = anna.view()["next_commitment"]
    view = anna.bet(100, client_seed=" mans sēkls ", commitment=promised.upper()).ok
    assert view["next_commitment"] != promised
    anna.finish()
    round = anna.get(f"/v1/play/rounds/{view['round']['id']}").ok
    (shoe,) = round["shoes"]
    _, rebuilt = command("shuffle", "--decks=8", f"--server-seed={shoe['server_seed']}", "--client-seed= mans sēkls ")
    assert (shoe["commitment"], rebuilt["commitment"]) == (promised, promised)
    assert rebuilt["cards"][: len(round["cards"])] == round["cards"]
    assert anna.bet(100, commitment=promised).refusal == (409, "stale_commitment")


def test_nothing_but_starting_its_shoe_replaces_a_commitment(casino, anna):
    promised = anna.view()["next_commitment"]
    assert anna.bet(50_000).refusal == (409, "insufficient_funds")
    change_rules(table=casino.table(), rules=parse_rules({"preset": "european", "decks": 6}), **by_test())
    assert casino.open_session("anna").view()["next_commitment"] == promised


def test_new_rules_leave_the_open_round_alone_and_then_start_a_new_shoe(casino):
    table = casino.add_table("deep", {"preset": "european", "reshuffle": "when_empty"})
    player = casino.seat("anna", "deep")
    first = player.bet(100, cards="T 9 T .").ok["shoe"]["commitment"]
    change_rules(table=table, rules=parse_rules({"preset": "acite", "double_on": "10-11"}), **by_test())
    assert "double" in player.own_bets()[0]["actions"]
    assert player.view()["table"]["rule_version"] == 1

    assert player.finish()["table"]["rule_version"] == 2
    shoe = player.bet(100).ok["shoe"]
    assert (shoe["size"], Shoe.objects.get(commitment=first).end) == (312, "rules_changed")
