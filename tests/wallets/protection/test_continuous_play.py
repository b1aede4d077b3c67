"""What must hold across a player's sessions, tables and currencies."""

from tests.rig.casino import Casino
from tests.rig.protection import ELEVEN, LOSES, play, set_limit, set_own_limit

MINUTE = 60


def test_a_new_launch_resets_neither_the_reality_check_nor_the_net_position(db, wait):
    casino = Casino("Lido", jurisdiction="uk")
    anna = casino.seat("anna")
    since = anna.view()["session"]["opened_at"]
    for _ in range(5):
        play(anna, cards=LOSES)
        assert anna.call("DELETE", "/v1/play/session").status == 204
        wait(12 * MINUTE)
        anna = casino.open_session("anna")
    assert anna.bet().refusal == (409, "reality_check_due")
    assert (anna.view()["protection"]["net"], anna.view()["protection"]["playing_since"]) == (-500, since)
    assert casino.open_session("anna", "acite").bet().refusal == (409, "reality_check_due")
    assert anna.call("POST", "/v1/play/reality-check").ok
    assert play(casino.open_session("anna"), cards=LOSES)["protection"]["net"] == -600


def test_a_break_of_a_quarter_of_an_hour_starts_both_afresh(db, wait):
    casino = Casino("Lido", jurisdiction="uk")
    anna = casino.seat("anna")
    for _ in range(4):
        play(anna, cards=LOSES)
        wait(15 * MINUTE)
    assert anna.call("DELETE", "/v1/play/session").status == 204
    wait(15 * MINUTE)
    protection = casino.open_session("anna").view()["protection"]
    assert (protection["net"], protection["blocked"]) == (0, None)


def test_a_personal_limit_leaves_nothing_in_a_currency_that_has_none(casino, anna):
    assert casino.deposit("anna", 10_000, "JPY").ok
    assert anna.bet(cards=ELEVEN).ok
    assert set_own_limit(casino.open_session("anna", "acite", "JPY"), "stake", 2).ok
    assert anna.decide("double").refusal == (409, "currency_limit_needed")
    protection = anna.finish()["protection"]
    assert (protection["blocked"]["code"], protection["most_stake"]) == ("currency_limit_needed", 0)
    assert "has a limit in JPY. Set one in EUR" in anna.bet().body["detail"]
    assert set_own_limit(anna, "loss", 5000).ok
    assert anna.bet().ok


def test_a_limit_for_every_player_or_on_time_shuts_no_currency(casino, anna):
    assert set_limit(casino, None, "stake", 2, currency="JPY").ok
    assert set_own_limit(anna, "time", 3600).ok
    assert anna.bet().ok


def test_the_uk_allows_one_table_at_a_time(db, wait):
    casino = Casino("Lido", jurisdiction="uk")
    anna, elsewhere = casino.seat("anna"), casino.open_session("anna", "acite")
    casino.seat("bob", "acite")
    assert anna.bet(cards=LOSES).ok
    wait(5)
    assert elsewhere.bet().refusal == (409, "playing_elsewhere")
    anna.finish()
    assert elsewhere.bet().ok
    assert elsewhere.bet(seat=2).ok  # in the same round
    wait(5)
    assert anna.bet().refusal == (409, "playing_elsewhere")


def test_a_session_that_is_kept_alive_is_no_break(db, wait):
    anna = Casino("Lido", jurisdiction="uk").seat("anna")
    play(anna, cards=LOSES)
    for _ in range(3):
        wait(19 * MINUTE)
        assert anna.call("POST", "/v1/play/keep-alive").ok
    assert play(anna, cards=LOSES)["protection"]["net"] == -200
