import pytest

from config.tasks import TASKS
from games.models import Decision, Place, RefusedDecision, Round
from tests.rig.cards import client_seed_for


@pytest.fixture
def anna(casino, wait):
    return casino.seat("anna", "acite")


@pytest.fixture
def boris(casino, wait):
    return casino.seat("boris", "acite")


def take_back(player, bet):
    return player.call("DELETE", f"/v1/play/bets/{bet['id']}")


def play_alone(player, wait, seat=1):
    player.bet(100, seat=seat)
    wait(10)
    player.finish()


def test_the_window_closes_early_once_everyone_has_bet(anna, boris):
    round = anna.bet(100, cards="T T 9 T T .").ok["round"]
    assert (round["status"], round["dealer"], round["bets"][0]["hands"]) == ("betting", [], [])
    assert boris.view()["round"]["deadline"] == round["deadline"]
    round = boris.bet(200, seat=4).ok["round"]
    assert (round["status"], [seat["waiting"] for seat in round["seats"]]) == ("playing", [1, 0])
    assert [(bet["amount"], bet["mine"]) for bet in round["bets"]] == [(100, False), (200, True)]


def test_the_window_closes_on_its_clock_and_a_late_bet_waits_for_the_next_round(anna, boris, wait):
    anna.bet(100, cards="T 9 T .")
    wait(9.9)
    assert anna.view()["round"]["status"] == "betting"
    wait(0.1)
    assert boris.bet(100, seat=2).refusal == (409, "round_in_play")
    assert Round.objects.get().status == "playing"  # the deal stands, though the request that met it was refused
    anna.decide("stand")
    watching = boris.view()
    assert (watching["round"], watching["watched_round"]["status"]) == (None, "settled")


def test_the_window_closes_when_the_last_player_awaited_leaves(anna, boris):
    anna.bet(100, cards="T 9 T .")
    boris.call("DELETE", "/v1/play/session")
    assert anna.view()["round"]["status"] == "playing"


def test_the_view_falls_back_to_the_players_own_last_round(anna, boris, wait):
    play_alone(anna, wait)
    own = anna.view()["round"]
    play_alone(boris, wait, seat=2)
    assert anna.view()["round"] == own


def test_the_client_seed_joins_what_was_sent_in_the_order_of_the_bets(casino, anna, boris):
    carla = casino.seat("carla", "acite")
    boris.bet(100, seats=[6, 7], client_seed="first")
    carla.bet(100, seat=2)
    round_id = anna.bet(100, client_seed="second").ok["round"]["id"]
    assert anna.get(f"/v1/play/rounds/{round_id}").ok["shoes"][0]["client_seed"] == "first\nsecond"


def test_a_bet_can_be_taken_back_until_the_deal(casino, anna, boris):
    first, second = anna.own_bets(anna.bet(100, seats=[1, 2]).ok)
    for _ in range(2):
        view = take_back(anna, first).ok
        assert (view["balance"], anna.own_bets(view)) == (9900, [second])
    boris.bet(100, seat=3)
    assert take_back(anna, second).refusal == (409, "betting_closed")
    assert [seat["seat"] for seat in anna.view()["round"]["seats"]] == [2, 3]


def test_a_table_whose_bets_are_all_taken_back_has_no_clock_running(anna, boris):
    promised = anna.view()["next_commitment"]
    view = take_back(anna, anna.own_bets(anna.bet(100).ok)[0]).ok
    assert (view["balance"], view["round"], view["next_commitment"]) == (10_000, None, promised)
    assert Round.objects.values_list("status", "deadline").get() == ("void", None)
    assert boris.bet(100, seat=2).ok["round"]["status"] == "betting"


@pytest.mark.parametrize("sweeps", [0, 1, 2])
def test_the_clock_answers_alike_whether_the_worker_is_stopped_or_runs_twice(casino, anna, boris, wait, sweeps):
    anna.bet(100, cards="T T 9 T T T")
    boris.bet(100, seat=2)
    (bet,) = anna.own_bets()
    wait(15)
    for _ in range(sweeps):
        TASKS["act_on_deadlines"]()
    assert anna.decide("stand", bet).refusal == (409, "decision_late")
    assert boris.decide("stand").ok["round"]["status"] == "settled"
    assert list(Decision.objects.order_by("id").values_list("made_by", flat=True)) == ["timeout", "player"]
    assert (casino.balance("anna"), casino.balance("boris")) == (10_100, 10_100)
    click = RefusedDecision.objects.get()
    assert click.arrived_at == click.deadline == Decision.objects.earliest("id").deadline


def test_an_outage_costs_one_step_at_most(anna, boris, wait):
    anna.bet(100, cards="2 T 9 34 . .")
    boris.bet(100, seat=2)
    wait(600)
    (bet,) = anna.own_bets()
    assert ([each["action"] for each in bet["decisions"]], bet["actions"]) == (["hit"], ["hit", "stand"])


def test_a_seat_is_kept_over_rounds_until_its_player_sits_out_three(casino, anna, boris, wait):
    play_alone(anna, wait)
    for _ in range(3):
        assert boris.bet(100, seat=1).refusal == (409, "seat_taken")
        play_alone(boris, wait, seat=2)
    assert [seat["players"] for seat in anna.view()["seats"][:2]] == [0, 1]
    assert boris.bet(100, seat=1).ok["round"]["status"] != "betting"  # and nobody waits for her any more


def test_a_seat_is_freed_when_its_player_goes_idle(casino, anna, wait):
    play_alone(anna, wait)
    wait(1200)
    TASKS["act_on_deadlines"]()
    assert not Place.objects.exists()
    assert casino.seat("boris", "acite").bet(100, seat=1).ok


def test_a_table_bounds_the_seats_of_one_player_who_may_move(casino, wait):
    player = casino.seat("anna", "live-shared")
    assert player.bet(100, seats=[1, 2]).refusal == (422, "too_many_seats")
    play_alone(player, wait)
    play_alone(player, wait, seat=5)
    assert [seat["seat"] for seat in player.view()["seats"] if seat["mine"]] == [5]


def test_players_share_a_seats_cards_decide_differently_and_are_paid_in_their_own_currencies(casino, wait):
    stands, doubles = casino.seat("anna", "live-shared"), casino.seat("kenji", "live-shared", currency="JPY")
    stands.bet(100, client_seed=client_seed_for(stands.session_id, "56 9 5 T T"))
    doubles.bet(200)

    round = doubles.decide("double").ok["round"]
    (seat,), (bet,) = round["seats"], round["bets"]
    assert (seat["bets"], seat["waiting"], seat["chosen"]) == (2, 1, {"double": 1})
    assert (bet["answered"], bet["actions"], bet["staked"], len(bet["hands"][0]["cards"])) == ("double", [], 400, 2)
    assert doubles.decide("hit").refusal == (409, "not_your_turn")

    round = stands.decide("stand").ok["round"]
    assert [len(each["hands"][0]["cards"]) for each in (round["bets"][0], round["seats"][0])] == [2, 3]
    assert (casino.balance("anna"), casino.balance("kenji", "JPY")) == (9900, 10_400)


def test_a_silent_player_folds_at_a_forced_split_while_another_splits(casino, wait):
    silent, splits = casino.seat("anna", "live-shared"), casino.seat("boris", "live-shared")
    silent.bet(100, cards="8 789 8 .")
    assert splits.own_bets(splits.bet(100).ok)[0]["actions"] == ["fold", "split"]
    splits.decide("split")
    wait(15)
    assert len(splits.own_bets(splits.finish())[0]["hands"]) == 2
    (folded,) = silent.own_bets()
    assert (folded["returned"], folded["hands"][0]["outcome"], folded["decisions"][0]["by"]) == (80, "fold", "timeout")
