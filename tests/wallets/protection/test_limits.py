from datetime import UTC, datetime

import pytest
import time_machine
from django.utils import timezone

from games.models import Round
from games.play.interventions import void_round
from tests.rig.casino import Casino, by_test
from tests.rig.protection import EIGHTS, ELEVEN, LOSES, WINS, bodies, play, set_limit, set_own_limit
from wallets.protection.models import Meter
from wallets.protection.reached import review_due_meters

HOUR = 3600


@pytest.fixture(autouse=True)
def wait():
    """It is noon on a Wednesday, so that no test meets a midnight that it did not ask for."""
    with time_machine.travel(datetime(2026, 3, 25, 12, tzinfo=UTC), tick=False) as clock:
        yield clock.shift


def protection(player):
    return player.view()["protection"]


def test_a_stake_limit_allows_exactly_its_amount_and_counts_earlier_play(casino, anna):
    play(anna, 300)
    (limit,) = set_limit(casino, "anna", "stake", 500).ok["limits"]
    assert (limit["used"], limit["remaining"], limit["resets_at"]) == (300, 200, "2026-03-26T00:00:00.000000Z")
    balance, refused = anna.view()["balance"], anna.bet(202)
    assert refused.refusal == (409, "stake_limit_reached")
    assert refused.body["detail"] == "bets: The operator's stake limit of €5.00 a day leaves €2.00."
    assert anna.view()["balance"] == balance
    shown = anna.bet(200).ok["protection"]
    assert (shown["most_stake"], shown["blocked"]) == (0, {"code": "stake_limit_reached", "until": limit["resets_at"]})


@pytest.mark.parametrize(("cards", "action"), [(ELEVEN, "double"), (EIGHTS, "split"), ("T A 56789 56789", "insure")])
def test_a_further_stake_past_a_limit_is_withheld_and_the_turn_is_not_skipped(casino, anna, cards, action):
    assert set_limit(casino, "anna", "loss", 299).ok
    (bet,) = anna.own_bets(anna.bet(200, cards=cards).ok)
    assert action in bet["limited"] and action in bet["withheld"] and action not in bet["actions"]
    assert bet["turn"] == 0 and bet["actions"]
    assert anna.decide(action).refusal == (409, "loss_limit_reached")
    assert anna.own_bets(anna.finish())[0]["staked"] == 200
    assert action in bodies("actions.limited")[0]["actions"]
    assert bodies("decision.refused")[0]["code"] == "loss_limit_reached"


def test_a_double_that_fits_exactly_is_allowed_and_counted(casino, anna):
    assert set_limit(casino, "anna", "stake", 400).ok
    assert anna.own_bets(anna.bet(200, cards=ELEVEN).ok)[0]["limited"] == []
    assert anna.decide("double").ok["protection"]["limits"][0]["used"] == 400


def test_a_loss_limit_is_net_of_winnings_and_counts_an_open_stake_as_lost(casino, anna):
    assert set_limit(casino, "anna", "loss", 500).ok
    assert play(anna, 200, WINS)["protection"]["most_stake"] == 700
    assert anna.bet(600, cards=LOSES).ok["protection"]["most_stake"] == 100
    assert casino.open_session("anna", "acite").bet(102).refusal == (409, "loss_limit_reached")
    assert anna.finish()["protection"]["limits"][0]["used"] == 400


def test_several_seats_count_together_and_a_stake_given_back_does_not_count(casino):
    casino.seat("other", "acite")  # keeps the betting window open
    boris = casino.seat("boris", "acite")
    assert set_own_limit(boris, "stake", 300).ok
    assert boris.bet(200, seats=[1, 2]).refusal == (409, "stake_limit_reached")
    first, _ = boris.own_bets(boris.bet(150, seats=[1, 2]).ok)
    assert boris.call("DELETE", f"/v1/play/bets/{first['id']}").ok["protection"]["most_stake"] == 150
    void_round(round=Round.objects.get(), reason="A fault", **by_test())
    assert protection(boris)["most_stake"] == 300


def test_the_strictest_source_wins_and_nobody_loosens_another_s_limit(casino, rival, anna):
    assert set_limit(casino, None, "stake", 900, "month", source="jurisdiction").ok
    assert protection(anna)["most_stake"] == 900
    assert set_limit(casino, "anna", "stake", 500, "week").ok
    assert set_own_limit(anna, "stake", 5000, "week").ok["protection"]["most_stake"] == 500
    assert set_own_limit(anna, "stake", 200).ok["protection"]["most_stake"] == 200
    assert protection(casino.seat("boris"))["most_stake"] == 900
    assert protection(rival.seat("anna"))["most_stake"] is None
    assert protection(casino.open_session("anna", currency="JPY"))["limits"] == []


@pytest.mark.parametrize("looser", [900, None])
def test_loosening_waits_a_day_and_repeating_it_does_not_restart_the_wait(casino, anna, wait, looser):
    assert set_own_limit(anna, "stake", 200, "month").ok
    (limit,) = set_own_limit(anna, "stake", looser, "month").ok["protection"]["limits"]
    assert (limit["amount"], limit["pending"]) == (200, {"amount": looser, "at": "2026-03-26T12:00:00.000000Z"})
    wait(24 * HOUR - 1)
    anna = casino.open_session("anna")
    assert set_own_limit(anna, "stake", looser, "month").ok
    assert anna.bet(300).refusal == (409, "stake_limit_reached")
    wait(1)
    assert anna.bet(300).ok
    assert [bool(body["new"]["pending"]) for body in bodies("limit.set")] == [False, True]


def test_tightening_cancels_a_loosening_and_a_second_loosening_waits_anew(casino, wait):
    casino.put_player("anna")

    def change(amount):
        (limit,) = set_limit(casino, "anna", "loss", amount).ok["limits"]
        return limit["amount"], limit["pending"] and limit["pending"]["amount"]

    assert [change(each) for each in (500, 900, 400, 600)] == [(500, None), (500, 900), (400, None), (400, 600)]
    wait(23 * HOUR)
    assert change(10_000) == (400, 10_000)
    wait(23 * HOUR)
    assert change(10_000) == (400, 10_000)
    wait(HOUR)
    assert change(20_000) == (10_000, 20_000)


def test_periods_follow_the_operator_s_calendar_across_a_change_of_clocks(db, wait):
    rome = Casino("Rome", time_zone="Europe/Rome")
    anna = rome.seat("anna")
    for period in ("day", "week", "month"):
        assert set_own_limit(anna, "stake", 1000, period).ok
    resets = [limit["resets_at"][:16] for limit in play(anna)["protection"]["limits"]]
    assert sorted(resets) == ["2026-03-25T23:00", "2026-03-29T22:00", "2026-03-31T22:00"]

    def used_after(hours):
        wait(hours * HOUR)
        limits = rome.get("/v1/operator/players/anna/limits").ok["limits"]
        return {limit["period"] for limit in limits if limit["used"]}

    assert [used_after(hours) for hours in (10, 1, 94, 1, 48)] == [
        {"day", "week", "month"},
        {"week", "month"},
        {"week", "month"},
        {"month"},
        set(),
    ]


def test_a_win_after_midnight_on_yesterday_s_stake_gives_today_no_room(casino, wait):
    wait(12 * HOUR - 5)
    anna = casino.seat("anna")
    assert set_own_limit(anna, "loss", 500).ok and anna.bet(500, cards=WINS).ok
    wait(10)
    assert anna.finish()["protection"]["most_stake"] == 500


def test_time_counts_once_for_overlapping_sessions_and_stops_only_new_rounds(casino, anna, wait):
    assert set_limit(casino, "anna", "time", 900).ok
    wait(300)
    second = casino.open_session("anna")
    wait(300)
    assert anna.call("DELETE", "/v1/play/session").status == second.call("DELETE", "/v1/play/session").status == 204
    wait(HOUR)
    anna = casino.open_session("anna")
    wait(299)
    assert anna.bet(100, cards=ELEVEN).ok["protection"]["limits"][0]["remaining"] == 1
    wait(1)
    assert anna.decide("double").ok["protection"]["blocked"]["code"] == "time_limit_reached"
    assert anna.bet(100).refusal == (409, "time_limit_reached")


def test_a_late_reaper_adds_no_time(casino, anna, wait, settings):
    assert set_limit(casino, "anna", "time", 2 * HOUR).ok
    wait(5 * HOUR)
    assert protection(casino.open_session("anna"))["limits"][0]["used"] == settings.IDLE_SECONDS


def test_a_reality_check_must_be_acknowledged_before_the_next_bet(casino, anna, wait):
    assert set_limit(casino, "anna", "reality_check", 900, None).ok
    assert set_own_limit(anna, "reality_check", 600, None).ok["protection"]["reality_check"]["seconds"] == 600
    wait(599)
    assert anna.bet(200, cards=LOSES).ok
    wait(1)
    assert anna.finish()["protection"]["net"] == -200
    assert anna.bet().refusal == (409, "reality_check_due")
    shown = anna.call("POST", "/v1/play/reality-check", {}).ok["protection"]
    assert (shown["blocked"], shown["reality_check"]["due_at"]) == (None, "2026-03-25T12:20:00.000000Z")
    assert anna.bet().ok


def test_the_worker_records_each_limit_reached_once_a_period(casino, anna, wait):
    def reached():
        review_due_meters(clock=timezone.now)
        return [body["kind"] for body in bodies("limit.reached")]

    assert set_own_limit(anna, "loss", 250).ok and set_own_limit(anna, "time", 600).ok
    assert anna.bet(200, cards=LOSES).ok
    assert reached() == []  # it may yet be won
    anna.finish()
    wait(5)
    assert reached() == ["loss"]  # the 50 that is left is below the least bet
    wait(595)
    assert reached() == ["loss", "time"]
    anna = casino.open_session("anna")
    assert reached() == ["loss", "time"]
    wait(24 * HOUR)
    play(casino.open_session("anna"), 200, LOSES)
    assert reached() == ["loss", "time", "loss"]


def test_the_meter_is_only_a_cache(casino, anna, wait):
    assert set_own_limit(anna, "loss", 5000, "month").ok and set_own_limit(anna, "time", HOUR, "week").ok
    for _ in range(4):
        play(anna, 200)
        wait(70)
    before = protection(anna)
    Meter.objects.all().delete()
    assert protection(anna) == before


def test_bad_limits_are_refused_by_field(casino, rival, anna):
    for body, field in [
        ({"kind": "stake", "period": "day", "amount": 5}, "currency"),
        ({"kind": "stake", "amount": 5, "currency": "EUR"}, "period"),
        ({"kind": "stake", "period": "day", "currency": "EUR"}, "amount"),
        ({"kind": "stake", "period": "day", "amount": -1, "currency": "EUR"}, "amount"),
        ({"kind": "stake", "period": "day", "amount": 5, "currency": "USD"}, "currency"),
        ({"kind": "time", "period": "day", "amount": 30}, "amount"),
        ({"kind": "time", "period": "day", "amount": 60, "currency": "EUR"}, "currency"),
        ({"kind": "time", "period": "day", "amount": 60, "source": "jurisdiction"}, "source"),
        ({"kind": "reality_check", "period": "day", "amount": 60}, "period"),
    ]:
        answer = casino.call("POST", "/v1/operator/players/anna/limits", body)
        assert [error["field"] for error in answer.body["errors"]] == [field]
    assert set_limit(rival, "anna", "stake", 5).refusal == (404, "player_not_found")
    assert protection(anna)["limits"] == []
