import pytest
from django.utils import timezone

from config.tasks import TASKS
from core.errors import Refusal
from games.models import Decision, RefusedDecision, Round, Session
from games.play.sessions import redeem_launch_code
from tests.rig.clients import Caller

IDLE = 1200


@pytest.mark.parametrize("worker", [True, False], ids=["by the worker", "by the next request"])
def test_an_idle_session_closes_and_the_server_finishes_its_hand(casino, anna, wait, worker):
    anna.bet(100, cards="2 9 34 T T")
    wait(IDLE - 1)
    TASKS["act_on_deadlines"]()
    assert anna.view()["round"]["status"] == "playing"  # and looking does not keep it alive
    wait(1)
    if worker:
        TASKS["act_on_deadlines"]()
        assert Round.objects.get().status == "settled"
    assert anna.get("/v1/play/table").refusal == (401, "session_expired")
    assert list(Decision.objects.order_by("turn").values_list("action", "made_by")) == [
        ("hit", "reaper"),
        ("stand", "reaper"),
    ]
    assert casino.balance("anna") == 9900


def test_a_new_session_does_not_revive_a_hand_that_the_worker_should_have_finished(casino, anna, wait):
    anna.bet(100, cards="T 9 T T")
    wait(IDLE)
    view = casino.open_session("anna").view()
    assert (view["round"]["bets"][0]["decisions"][0]["by"], view["balance"]) == ("reaper", 10_100)


def test_bets_and_decisions_keep_a_session_alive_and_refusals_do_not(anna, wait):
    wait(IDLE - 1)
    anna.bet(100, cards="2 9 34 .")
    wait(IDLE - 1)
    assert anna.decide("hit").ok
    wait(IDLE - 1)
    assert anna.decide("split").refusal == (409, "action_not_allowed")
    assert anna.bet(100).refusal == (409, "round_in_play")
    wait(1)
    assert anna.bet(100).refusal == (401, "session_expired")


def test_a_hand_stays_open_while_its_player_is_active_in_another_session(casino, anna, wait):
    anna.bet(100, cards="T 9 T .")
    wait(IDLE - 10)
    phone = casino.open_session("anna")
    wait(10)
    TASKS["act_on_deadlines"]()
    assert Session.objects.get(pk=anna.session_id).end == "idle"
    assert phone.own_bets(phone.decide("stand").ok)[0]["decisions"][0]["by"] == "player"


def test_a_click_after_the_session_closed_is_refused_but_recorded(anna, wait):
    (bet,) = anna.own_bets(anna.bet(100, cards="T 9 T .").ok)
    wait(IDLE)
    assert anna.decide("split", bet).refusal == (401, "session_expired")
    assert RefusedDecision.objects.values_list("action", "code").get() == ("split", "session_expired")


def test_a_bet_retried_from_a_new_session_is_not_placed_twice(casino, anna):
    first = anna.bet(100, key="k").ok
    anna.finish()
    assert casino.open_session("anna").bet(100, key="k").ok == first
    assert Round.objects.count() == 1


def test_leaving_closes_the_session_and_settles_its_hand(casino, anna):
    anna.bet(100, cards="T 9 T T")
    assert [anna.call("DELETE", "/v1/play/session").status for _ in range(2)] == [204, 204]
    assert (anna.get("/v1/play/table").refusal, casino.balance("anna")) == ((401, "session_closed"), 10_100)


def test_a_launch_code_gives_a_token_once(anna):
    token = redeem_launch_code(code=anna.launch_url.rpartition("/")[2], now=timezone.now())
    assert Caller(token).get("/v1/play/table").ok["session"] == anna.view()["session"]
    for spent in (anna.launch_url.rpartition("/")[2], token):
        with pytest.raises(Refusal, match="already used"):
            redeem_launch_code(code=spent, now=timezone.now())
