import pytest
from django.utils import timezone

from core.errors import Refusal
from games.play.sessions import find_session
from games.push.changes import Viewer, find_updates
from games.suspensions.suspending import active_suspensions, resume_play, suspend_for_failed_integrity, suspend_play
from tests.rig.casino import Casino, by_test
from tests.rig.protection import ELEVEN, bodies


def suspend(casino, what):
    target = {
        "all": {},
        "table": {"table": casino.table()},
        "player": {"player": casino.operator.players.get(external_id="anna")},
    }
    return suspend_play(operator=casino.operator, **target[what], reason="Under review", **by_test())


@pytest.mark.parametrize(
    ("what", "stopped"),
    [("all", [True, True, True]), ("table", [True, False, True]), ("player", [True, True, False])],
)
def test_a_suspension_refuses_new_bets_lets_the_open_round_finish_and_can_be_ended(casino, rival, anna, what, stopped):
    players = [anna, casino.open_session("anna", "acite"), casino.seat("boris"), rival.seat("carl")]
    assert anna.bet(cards=ELEVEN).ok
    order = suspend(casino, what)
    assert anna.decide("double").ok["round"]["status"] == "settled"
    blocked = [player.view()["protection"]["blocked"] for player in players]
    assert [each == {"code": "play_stopped", "until": None} for each in blocked] == [*stopped, False]
    assert [player.bet().body.get("code") == "play_stopped" for player in players] == [*stopped, False]
    with pytest.raises(Refusal, match="suspended already"):
        suspend(casino, what)

    for _ in range(2):
        resume_play(suspension=order, reason="Cleared", **by_test())
    assert anna.bet().ok
    assert [body["reason"] for body in bodies("play.stopped") + bodies("play.resumed")] == ["Under review", "Cleared"]


def test_a_failed_integrity_check_suspends_only_those_whose_profile_says_so(casino):
    italy = Casino("Roma", ["EUR"], jurisdiction="italy")
    assert [len(suspend_for_failed_integrity(reason="A file differs", now=timezone.now())) for _ in range(2)] == [1, 0]
    assert [active_suspensions(each.operator).count() for each in (italy, casino)] == [1, 0]


@pytest.mark.parametrize("what", ["all", "player"])
def test_a_suspension_is_pushed_to_those_at_the_table(casino, anna, what):
    viewer = Viewer(find_session(token=anna.secret, now=timezone.now()))
    find_updates([viewer], now=timezone.now())
    suspend(casino, what)
    (update,) = find_updates([viewer], now=timezone.now())
    assert b"play_stopped" in update.frame and b"Under review" not in update.frame
