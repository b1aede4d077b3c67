"""A click that was in time, and that the operator's wallet let down, is never called late."""

import pytest
from django.db import transaction
from django.utils import timezone

from events.formats import timestamp
from events.journal import record
from games.models import Bet, RefusedDecision
from tests.rig import scenes
from wallets.remote.models import Debit


@pytest.fixture
def asked(marina, wait):
    """Anna holds 11 at a seamless wallet's table, and has 2 of her 15 seconds left."""
    marina.add_table("clocked", "acite", kind="shared", decision_seconds=15)
    anna = marina.seat("anna", "clocked")
    [bet] = anna.own_bets(anna.bet(cards="5 789 6").ok)
    wait(13)
    return anna, bet


@pytest.fixture
def officer(staff, marina):
    return staff("compliance", marina)


@transaction.atomic
def record_refused_double(code, arrived_at):
    bet = Bet.objects.get()
    click = {"turn": 0, "action": "double", "code": code}
    deadline = bet.decisions.get(turn=0).deadline
    row = RefusedDecision.objects.create(
        operator=bet.operator, bet=bet, session=bet.session, deadline=deadline, arrived_at=arrived_at, **click
    )
    body = click | {"click": str(row.id), "bet": str(bet.id), "deadline": timestamp(deadline)}
    record(bet.player_stream, "decision.refused", body, actor=bet.session.actor, now=arrived_at, subject=bet.round_id)


@pytest.mark.parametrize("code", ["wallet_too_slow", "wallet_unavailable"])
def test_a_timely_click_is_told_as_the_wallets_failure(asked, wait, case_on, officer, letter, code):
    anna, arrived_at = asked[0], timezone.now()
    wait(3)
    anna.finish()
    record_refused_double(code, arrived_at)
    dispute = case_on(scenes.scene_of(anna))
    for text in (officer.read(dispute), letter(dispute)):
        assert "That is 2 s before the deadline. The click was in time, but the operator's wallet" in text
        assert "The wallet failed, not the player." in text
        assert not [words for words in ("after the deadline", "too late", "comes in time", "Failed") if words in text]
    assert "Wallet failed" in officer.read(dispute) and "In time, but the wallet" in officer.read(dispute.bets.get())


def test_a_click_that_1_0_0_timed_by_the_wallets_answer_is_not_called_late(asked, wait, case_on, officer, letter):
    (anna, bet), debit = asked, Debit.objects.get()
    debit.pk, debit.stake_number, debit.state, debit.created_at = None, 1, "rolled_back", timezone.now()
    wait(3)
    assert anna.decide("double", bet).refusal == (409, "decision_late")
    anna.finish()
    dispute = case_on(scenes.scene_of(anna))
    assert "1 s after the deadline" in officer.read(dispute)

    debit.save()  # the click had the wallet debited in time, and was recorded when the wallet answered
    for text in (officer.read(dispute), letter(dispute)):
        assert "The wallet failed, not the player." in text and "after the deadline" not in text
        assert f"asked for its stake at {debit.created_at:%H:%M:%S}" in text
