import pytest

from core.events.models import Event
from games.models import Decision, RefusedDecision
from games.play.decisions import MAX_REFUSALS_KEPT


@pytest.mark.parametrize(("action", "cards"), [("double", "T 9 T ."), ("split", "T 9 T ."), ("insure", "T A T .")])
def test_a_balance_of_exactly_the_stake_is_enough_and_one_unit_less_is_not(casino, action, cards):
    cost = 50 if action == "insure" else 100
    player = casino.seat("anna", funds=100 + cost - 1)
    (bet,) = player.own_bets(player.bet(100, cards=cards).ok)
    assert action in set(bet["withheld"]) - set(bet["actions"])
    assert player.decide(action).refusal == (409, "insufficient_funds")

    casino.deposit("anna", 1)
    assert action in player.own_bets()[0]["actions"]
    assert player.own_bets(player.decide(action).ok)[0]["staked"] == 100 + cost


def test_want_of_funds_skips_no_turn_and_is_recorded_in_the_players_stream(casino):
    player = casino.seat("anna", funds=100)
    assert player.own_bets(player.bet(100, cards="T A T .").ok)[0]["actions"] == ["decline"]
    player.decide("decline")
    event = Event.objects.get(kind="actions.withheld")
    assert (event.stream_id[:7], event.body["actions"], event.body["balance"]) == ("player/", ["insure"], 0)


def test_a_double_click_cannot_spend_the_next_decision(anna):
    (bet,) = anna.own_bets(anna.bet(100, cards="2 9 34 .").ok)
    first = anna.decide("hit", bet).ok
    assert anna.decide(" HIT ", bet).ok["round"] == first["round"]
    assert anna.decide("stand", bet).refusal == (409, "stale_turn")
    assert anna.decide("hit", bet, turn=2).refusal == (409, "stale_turn")
    assert Decision.objects.count() == 1


def test_a_repeat_from_an_earlier_round_touches_nothing_in_this_one(anna):
    (old,) = anna.own_bets(anna.bet(100, cards="T 9 T .").ok)
    anna.decide("stand", old)
    current = anna.bet(100, cards="T 9 T .").ok["round"]
    assert anna.decide("stand", old).ok["round"] == current
    assert anna.decide("hit", old, turn=1).refusal == (409, "bet_ended")


def test_a_refused_click_is_kept_with_its_time_session_and_device_up_to_a_bound(anna):
    (bet,) = anna.own_bets(anna.bet(100, cards="T 9 6 .").ok)
    body = {"bet": bet["id"], "turn": 0, "action": "split"}
    for _ in range(MAX_REFUSALS_KEPT + 2):
        answer = anna.call("POST", "/v1/play/decisions", body, headers={"User-Agent": "Phone/1"})
        assert answer.refusal == (409, "action_not_allowed")
    click = RefusedDecision.objects.first()
    assert (str(click.session_id), click.device, click.code) == (anna.session_id, "Phone/1", "action_not_allowed")
    assert RefusedDecision.objects.count() == Event.objects.filter(kind="decision.refused").count() == MAX_REFUSALS_KEPT
    assert not Event.objects.filter(canonical__contains="Phone").exists()
    assert anna.own_bets() == [bet]
