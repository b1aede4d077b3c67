"""Each request has a thread and a database connection of its own."""

from collections import Counter
from datetime import UTC, datetime
from functools import partial

import pytest
import time_machine
from django.db.models import Sum

from core.events.models import Event
from tests.rig.cards import client_seed_for
from tests.rig.casino import Casino
from tests.rig.protection import EIGHTS, ELEVEN, exclude, set_limit
from tests.rig.races import at_once
from wallets.models import Transfer

pytestmark = pytest.mark.django_db(transaction=True)
TABLES = 6


@pytest.fixture(autouse=True)
def noon():
    with time_machine.travel(datetime(2026, 3, 25, 12, tzinfo=UTC), tick=False):
        yield


def sessions_at_many_tables(casino):
    """No table's lock is common to them, so only the player's can keep them apart."""
    for number in range(TABLES):
        casino.add_table(f"table{number}", "european")
    casino.seat("anna")
    return [casino.open_session("anna", f"table{number}") for number in range(TABLES)]


def outcomes(answers):
    return Counter("ok" if answer.status == 200 else answer.body["code"] for answer in answers)


def staked():
    return -(Transfer.objects.filter(kind="stake").aggregate(sum=Sum("amount"))["sum"] or 0)


@pytest.mark.parametrize(("kind", "player_id"), [("stake", "anna"), ("loss", "anna"), ("stake", None)])
def test_bets_that_race_from_many_sessions_cannot_pass_a_limit(casino, kind, player_id):
    sessions = sessions_at_many_tables(casino)
    assert set_limit(casino, player_id, kind, 500).ok
    seeds = [client_seed_for(session.session_id, ELEVEN) for session in sessions]
    answers = at_once(*(partial(each.bet, 200, client_seed=seed) for each, seed in zip(sessions, seeds, strict=True)))
    assert outcomes(answers) == {"ok": 2, f"{kind}_limit_reached": TABLES - 2}
    assert staked() == 400


def test_doubles_splits_and_bets_that_race_cannot_pass_a_limit(casino):
    sessions = sessions_at_many_tables(casino)
    moves = [partial(session.bet, 200) for session in sessions[4:]]
    for session, (cards, action) in zip(sessions, [(ELEVEN, "double"), (EIGHTS, "split")] * 2, strict=False):
        moves.append(partial(session.decide, action, session.own_bets(session.bet(200, cards=cards).ok)[0]))
    assert set_limit(casino, "anna", "stake", 1000).ok
    assert outcomes(at_once(*moves)) == {"ok": 1, "stake_limit_reached": TABLES - 1}
    assert staked() == 1000


def test_no_stake_follows_an_exclusion_that_it_raced(casino):
    sessions = sessions_at_many_tables(casino)
    answers = at_once(partial(exclude, casino, "anna"), *(session.bet for session in sessions))
    excluded = Event.objects.get(kind="exclusion.set")
    assert outcomes(answers).keys() <= {"ok", "player_excluded"}
    assert not excluded.stream.events.filter(kind="money.stake", number__gt=excluded.number).exists()
    assert staked() == 100 * (outcomes(answers)["ok"] - 1)


def test_rounds_that_race_keep_the_pace():
    sessions = sessions_at_many_tables(Casino("London", ["EUR"], jurisdiction="uk"))
    assert outcomes(at_once(*(session.bet for session in sessions))) == {"ok": 1, "round_too_soon": TABLES - 1}


def test_a_limit_that_fills_while_the_wallet_is_debited_rolls_the_debit_back(marina):
    marina.add_table("second", "european")
    slow, quick = marina.seat("anna"), marina.seat("anna", "second")
    assert set_limit(marina, "anna", "stake", 300).ok
    pause = marina.pause("debit")

    def overtake():
        pause.wait()
        answer = quick.bet(200, cards=ELEVEN)
        pause.released.set()
        return answer

    late, first = at_once(partial(slow.bet, 200), overtake)
    assert first.ok and late.refusal == slow.bet(200).refusal == (409, "stake_limit_reached")
    quick.finish()
    marina.deliver()
    assert (staked(), len(marina.sent("debit")), len(marina.sent("rollback"))) == (200, 2, 1)
    marina.assert_agrees()
