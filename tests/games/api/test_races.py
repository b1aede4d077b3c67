"""Faults that casino software has shipped with. Each call here has its own thread and database connection."""

from collections import Counter
from datetime import timedelta

import pytest
from django.db.models import Sum
from django.utils import timezone

from games.models import Bet, Decision, RefusedDecision, Session, TableInstance
from games.play.timers import act_on_all_deadlines
from tests.rig.cards import client_seed_for
from tests.rig.races import at_once
from wallets.models import Entry, Transfer

pytestmark = pytest.mark.django_db(transaction=True)


def outcomes(answers):
    return Counter("ok" if answer.status == 200 else answer.body["code"] for answer in answers)


def held():
    return Entry.objects.filter(account="held").aggregate(total=Sum("amount"))["total"] or 0


def test_the_same_deposit_twenty_times_at_once_is_paid_once(casino, anna):
    answers = at_once(*[lambda: casino.deposit("anna", 500, key="k")] * 20)
    assert [answer.ok for answer in answers] == [answers[0].ok] * 20
    assert casino.balance("anna") == 10_500


@pytest.mark.parametrize("cards", ["T 9 T .", "A 789 T ."], ids=["left open", "settled at once"])
def test_the_same_bet_twenty_times_at_once_is_charged_once(casino, anna, cards):
    seed = client_seed_for(anna.session_id, cards)
    answers = at_once(*[lambda: anna.bet(100, client_seed=seed, key="k")] * 20)
    assert [answer.ok for answer in answers] == [answers[0].ok] * 20
    assert (Bet.objects.count(), casino.balance("anna")) == (1, answers[0].ok["balance"])


def test_twenty_different_bets_at_once_open_one_round(casino, anna):
    seed = client_seed_for(anna.session_id, "T 9 T .")
    assert outcomes(at_once(*[lambda: anna.bet(100, client_seed=seed)] * 20)) == {"ok": 1, "round_in_play": 19}
    assert (casino.balance("anna"), held()) == (9900, 100)


@pytest.mark.parametrize(("action", "stakes"), [("hit", 1), ("double", 2), ("split", 2)])
def test_the_same_decision_twenty_times_at_once_is_made_once(anna, action, stakes):
    (bet,) = anna.own_bets(anna.bet(100, cards="4 789 4 .").ok)
    answers = at_once(*[lambda: anna.decide(action, bet)] * 20)
    assert [answer.ok["round"] for answer in answers] == [answers[0].ok["round"]] * 20
    assert (Decision.objects.count(), Transfer.objects.filter(kind="stake").count()) == (1, stakes)


def test_a_win_claimed_twenty_times_at_once_is_paid_once(casino, anna):
    (bet,) = anna.own_bets(anna.bet(100, cards="T 9 T T").ok)
    assert outcomes(at_once(*[lambda: anna.decide("stand", bet)] * 20)) == {"ok": 20}
    assert (casino.balance("anna"), held()) == (10_100, 0)


def test_of_two_different_decisions_at_once_one_is_made_and_the_other_recorded(anna):
    (bet,) = anna.own_bets(anna.bet(100, cards="4 789 4 .").ok)
    answers = at_once(lambda: anna.decide("hit", bet), lambda: anna.decide("stand", bet))
    assert outcomes(answers) == {"ok": 1, "stale_turn": 1}
    assert {Decision.objects.get().action, RefusedDecision.objects.get().action} == {"hit", "stand"}


def test_one_balance_cannot_be_staked_at_several_tables_at_once(casino, anna):
    for number in range(5):
        casino.add_table(f"t{number}", "european")
    sessions = [anna, *(casino.open_session("anna", f"t{number}") for number in range(5))]
    seeds = {each: client_seed_for(each.session_id, "T 9 T .") for each in sessions}
    answers = at_once(*[lambda each=each: each.bet(10_000, client_seed=seeds[each]) for each in sessions])
    assert outcomes(answers) == {"ok": 1, "insufficient_funds": 5}
    assert (casino.balance("anna"), held()) == (0, 10_000)


def test_one_balance_cannot_be_staked_and_withdrawn_at_once(casino):
    for number in range(5):
        player = casino.seat(f"p{number}")
        seed = client_seed_for(player.session_id, "T 9 T .")
        answers = at_once(
            lambda player=player, seed=seed: player.bet(10_000, client_seed=seed),
            lambda player=player: casino.withdraw(player.player_id, 10_000),
        )
        assert (outcomes(answers), casino.balance(player.player_id)) == ({"ok": 1, "insufficient_funds": 1}, 0)


@pytest.mark.parametrize("action", ["double", "split"])
def test_a_double_or_split_that_races_a_withdrawal_cannot_overdraw(casino, action):
    for number in range(4):
        player = casino.seat(f"p{number}", funds=200)
        (bet,) = player.own_bets(player.bet(100, cards="T 9 T . T").ok)  # a double busts, so it pays nothing back
        answers = at_once(
            lambda player=player, bet=bet: player.decide(action, bet),
            lambda player=player: casino.withdraw(player.player_id, 100),
        )
        assert (outcomes(answers), casino.balance(player.player_id)) == ({"ok": 1, "insufficient_funds": 1}, 0)


def test_a_decision_that_races_the_reaper_settles_the_hand_once(casino, settings):
    idle = timezone.now() + timedelta(seconds=settings.IDLE_SECONDS + 3600)
    for number in range(8):
        player = casino.seat(f"p{number}")
        (bet,) = player.own_bets(player.bet(100, cards="T 9 T T").ok)
        answer, _ = at_once(
            lambda player=player, bet=bet: player.decide("stand", bet),
            lambda: act_on_all_deadlines(clock=lambda: idle),
        )
        decision = Decision.objects.get(bet=bet["id"])
        assert (answer.status == 200) == (decision.made_by == "player")
        assert RefusedDecision.objects.filter(bet=bet["id"]).exists() == (decision.made_by == "reaper")
        assert (casino.balance(player.player_id), held()) == (10_100, 0)


def test_first_sessions_at_once_share_one_instance(casino):
    at_once(*[lambda: casino.put_player("anna").ok] * 6)
    sessions = at_once(*[lambda: casino.open_session("anna")] * 6)
    assert len({session.view()["next_commitment"] for session in sessions}) == 1
    assert (TableInstance.objects.count(), Session.objects.count()) == (1, 6)


def test_two_players_cannot_take_one_seat_at_once(casino, wait):
    players = [casino.seat(f"p{number}", "acite") for number in range(6)]
    assert outcomes(at_once(*[player.bet for player in players])) == {"ok": 1, "seat_taken": 5}


def test_two_shared_tables_with_the_same_players_settle_at_once_without_deadlock(casino, wait):
    names, slugs = [f"p{number}" for number in range(4)], ("acite", "live-shared")
    for name in names:
        casino.seat(name)
    sessions = [(casino.open_session(name, slug), seat) for slug in slugs for seat, name in enumerate(names, 1)]

    def play(player, seat):
        assert player.bet(100, seat=seat).ok
        while not player.finish()["round"]["ended_at"]:
            pass

    for _ in range(2):
        at_once(*[lambda each=each: play(*each) for each in sessions])
    assert (Bet.objects.filter(status="settled").count(), held()) == (16, 0)
