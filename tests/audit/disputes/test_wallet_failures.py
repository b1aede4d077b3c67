"""A click that was in time, and that the operator's wallet let down, is never called late."""

from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from core.events.journal import record
from core.formats import timestamp
from games.event_kinds import DECISION_REFUSED
from games.models import Bet, RefusedDecision
from tests.rig import scenes


@pytest.fixture
def asked(marina, wait):
    """Anna holds 11 at a seamless wallet's table, and has 2 of her 15 seconds left."""
    marina.add_table("clocked", "acite", kind="shared", decision_seconds=15)
    anna = marina.seat("anna", "clocked")
    assert anna.bet(cards="5 789 6").ok
    wait(13)
    return anna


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
    refused = DECISION_REFUSED(bet=str(bet.id), deadline=timestamp(deadline), click=str(row.id), **click)
    record(bet.player_stream, refused, actor=bet.session.actor, now=arrived_at, subject=bet.round_id)


@pytest.mark.parametrize("code", ["wallet_too_slow", "wallet_unavailable"])
def test_a_timely_click_is_told_as_the_wallets_failure(asked, wait, dispute_on, officer, letter, code):
    anna, arrived_at = asked, timezone.now()
    wait(3)
    anna.finish()
    record_refused_double(code, arrived_at)
    dispute = dispute_on(scenes.scene_of(anna))
    for text in (officer.read(dispute), letter(dispute)):
        assert "That is 2 s before the deadline. The click was in time, but the operator's wallet" in text
        assert "The wallet failed, not the player." in text
        assert not [words for words in ("after the deadline", "too late", "comes in time", "Failed") if words in text]
    assert "Wallet failed" in officer.read(dispute) and "In time, but the wallet" in officer.read(dispute.bets.get())


@pytest.mark.parametrize(
    ("code", "seconds_later", "words"),
    [
        ("wallet_too_slow", 3, "That time was recorded after the wait for the operator's wallet."),  # as by 1.0.0
        ("server_too_slow", 0, "The server failed, not the player."),
    ],
)
def test_no_other_timely_click_is_called_late(asked, wait, dispute_on, officer, code, seconds_later, words):
    anna, recorded_at = asked, timezone.now() + timedelta(seconds=seconds_later)
    wait(3)
    anna.finish()
    record_refused_double(code, recorded_at)
    page = officer.read(dispute_on(scenes.scene_of(anna)))
    assert words in page and "The click was in time" in page and "after the deadline" not in page
