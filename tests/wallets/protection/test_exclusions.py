from datetime import timedelta

from django.utils import timezone

from core.formats import timestamp
from games.play.timers import act_on_all_deadlines
from operators.models import Operator
from tests.rig.clients import PlayerClient
from tests.rig.protection import ELEVEN, WINS, bodies, exclude, set_limit, set_own_limit

DAY = 24 * 3600
EXCLUDED = (403, "player_excluded")


def new_session(casino, table="european"):
    return casino.call("POST", "/v1/operator/sessions", {"player_id": "anna", "table": table, "currency": "EUR"})


def test_an_excluded_player_cannot_start_a_round_and_their_open_one_settles(casino, anna):
    assert anna.bet(200, cards=WINS).ok
    assert exclude(casino, "anna").ok["exclusion"] == {"source": "operator", "until": None}
    assert new_session(casino, "acite").refusal == EXCLUDED
    view = casino.open_session("anna").finish()
    assert (view["round"]["status"], view["balance"]) == ("settled", 10_200)
    assert view["protection"]["blocked"] == {"code": "player_excluded", "until": None}
    assert anna.bet().refusal == new_session(casino).refusal == EXCLUDED
    assert casino.withdraw("anna", 10_200).ok


def test_an_excluded_player_stakes_no_more_in_their_open_round(anna):
    assert anna.bet(200, cards=ELEVEN).ok
    (bet,) = anna.own_bets(anna.call("POST", "/v1/play/exclusion", {"days": 7}).ok)
    assert (bet["actions"], bet["limited"]) == (["hit", "stand"], ["double"])
    assert anna.decide("double").refusal == EXCLUDED


def test_a_bet_at_a_shared_table_is_dealt_and_settled_after_an_exclusion(casino, wait):
    casino.seat("other", "acite")
    anna = casino.seat("anna", "acite")
    assert anna.bet(100).ok and exclude(casino, "anna").ok
    assert anna.bet(100, seat=2).refusal == EXCLUDED
    for _ in range(12):
        wait(16)
        act_on_all_deadlines(clock=timezone.now)
    assert anna.view()["round"]["status"] == "settled"


def test_a_self_exclusion_is_never_shortened_and_ends_by_itself(casino, anna, wait):
    until = timestamp(timezone.now() + timedelta(days=3))
    for days in (2, 3, 1):
        assert anna.call("POST", "/v1/play/exclusion", {"days": days}).ok
    soon = timestamp(timezone.now() + timedelta(hours=1))
    assert exclude(casino, "anna", soon, source="player").ok["exclusion"] == {"source": "player", "until": until}
    assert casino.call("DELETE", "/v1/operator/players/anna/exclusion").refusal == (409, "self_exclusion_stands")
    wait(3 * DAY - 1)
    assert new_session(casino).refusal == EXCLUDED
    wait(1)
    assert casino.open_session("anna").bet().ok


def test_the_operator_s_exclusion_is_lifted_after_a_day(casino, anna, wait):
    assert exclude(casino, "anna", "2020-01-01T00:00:00Z").refusal == (400, "invalid_request")
    assert exclude(casino, "anna", source="operator").ok
    for seconds in (DAY - 1, 1):
        assert casino.call("DELETE", "/v1/operator/players/anna/exclusion").ok["exclusion"]["until"]
        assert new_session(casino).refusal == EXCLUDED
        wait(seconds)
    assert casino.open_session("anna").bet().ok


def test_the_last_day_of_the_calendar_means_no_end(casino, staff):
    Operator.objects.update(time_zone="Europe/Rome")
    casino.put_player("anna")
    assert exclude(casino, "anna", "9999-12-31T23:59:59Z").ok["exclusion"]["until"] is None
    assert "with no end" in staff("support").read(casino.operator.players.get())


def test_a_fun_session_has_no_limit_and_does_not_pretend_to_take_one(casino):
    assert set_limit(casino, None, "stake", 0).ok
    opened = casino.call("POST", "/v1/operator/sessions", {"fun": True, "table": "european", "currency": "EUR"}).ok
    guest = PlayerClient("", opened, None)
    assert set_own_limit(guest, "loss", 100).refusal == (409, "fun_session")
    assert guest.call("POST", "/v1/play/exclusion", {"days": 1}).refusal == (409, "fun_session")
    assert guest.bet().ok


def test_an_excluded_player_can_withdraw_and_not_deposit(casino, anna):
    assert exclude(casino, "anna").ok
    assert casino.deposit("anna", 100).refusal == EXCLUDED
    assert casino.withdraw("anna", 10_000).ok["balance"] == 0


def lift(casino):
    return casino.call("DELETE", "/v1/operator/players/anna/exclusion")


def test_an_exclusion_with_no_source_ends_early_only_by_approval(casino, anna, staff, wait):
    assert exclude(casino, "anna").ok["exclusion"] == {"source": "operator", "until": None}
    assert exclude(casino, "anna", source="operator").ok
    for _ in range(2):
        assert (lift(casino).status, lift(casino).body["exclusion"]["until"]) == (202, None)
        wait(DAY)
    assert new_session(casino).refusal == EXCLUDED
    staff("compliance").press(casino.operator.approvals.get(), "accept")
    wait(DAY - 1)
    assert new_session(casino).refusal == EXCLUDED
    wait(1)
    assert new_session(casino).ok


def test_a_later_exclusion_is_not_ended_by_an_earlier_request(casino, anna, staff, wait):
    assert exclude(casino, "anna").ok
    assert lift(casino).status == 202
    assert exclude(casino, "anna", "2099-01-01T00:00:00Z").ok
    assert "cannot be approved" in staff("compliance").press(casino.operator.approvals.get(), "accept")
    wait(2 * DAY)
    assert new_session(casino).refusal == EXCLUDED


def test_a_shorter_exclusion_on_a_longer_one_says_so_and_is_logged(casino, anna, staff):
    assert exclude(casino, "anna", source="player").ok
    asked = {"source": "player", "days": 30, "reason": "By phone"}
    said = staff("support").confirm(casino.operator.players.get(), "exclude-player", **asked)
    assert "The longer exclusion stands" in said
    [kept] = bodies("exclusion.kept")
    assert (kept["until"], bool(kept["requested_until"])) == (None, True)
    assert [(each["event"], each["reason"]) for each in bodies("reason.given")] == [("exclusion.kept", "By phone")]
