"""An erasure leaves time to send the decision, can be cancelled meanwhile, and then takes every word."""

import threading
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.apps import apps
from django.db import connection
from django.utils import timezone

from audit.disputes import handling
from audit.disputes.models import Dispute
from core.events.models import Event
from operators.admin.display import url_of
from tests.rig import hands
from tests.rig.casino import by_test
from tests.rig.races import at_once
from tests.rig.servers import wait_for
from tests.rig.webhooks import Receiver
from wallets.protection import erasure
from wallets.protection.erasure import erase_player, finish_waiting_erasures

DISPUTES = "/v1/operator/disputes"
DECISION = {"outcome": "rejected", "explanation": "Sorry, Anna Rossi."}


@pytest.fixture(autouse=True)
def clock():
    with time_machine.travel(datetime(2026, 3, 1, 12, tzinfo=UTC), tick=False) as stopped:
        yield stopped


@pytest.fixture
def complain(casino, anna):
    assert casino.put_player("anna", name="Anna Rossi").ok
    rounds = [hands.play(anna)["round"]["id"]]
    body = {"player_id": "anna", "complaint": "I am Anna Rossi.", "reference": "Rossi/7", "rounds": rounds}
    return lambda: casino.call("POST", DISPUTES, body, key="ticket").ok


@pytest.fixture
def dispute(complain):
    return Dispute.objects.get(pk=complain()["id"])


def tables_that_name_her():
    finish_waiting_erasures(now=timezone.now())
    return [model.__name__ for model in apps.get_models() if "Rossi" in repr(list(model._default_manager.values()))]


def test_a_decided_dispute_is_kept_for_30_days_and_the_pages_say_so(dispute, officer, letter, clock):
    assert erase_player(player=dispute.player, **by_test()) == ["dispute"]
    assert "erased 30 days after the decision" in officer.read(url_of(dispute, "decide"))
    assert "erased on 31 Mar 2026, 12:00" in officer.press(dispute, "decide", **DECISION)
    finish_waiting_erasures(now=timezone.now())
    assert "Anna Rossi (anna)" in letter(dispute) and "Sorry, Anna Rossi." in letter(dispute)
    assert "Dispute 1 is kept until 31 Mar 2026, 12:00" in officer.read(dispute.player)

    clock.shift(timedelta(days=30, seconds=-1))
    assert "Player" in tables_that_name_her()
    clock.shift(1)
    assert tables_that_name_her() == []


def test_an_erasure_that_is_requested_after_the_decision_waits_too(casino, dispute, officer):
    officer.press(dispute, "decide", **DECISION)
    assert "Dispute 1 is kept until 31 Mar 2026" in officer.read(url_of(dispute.player, "erase"))
    answer = casino.call("POST", "/v1/operator/players/anna/erasure").ok
    assert answer == {"status": "waiting", "waiting_for": ["dispute"]}


def test_erasure_takes_the_reference_and_every_copy_of_the_text(
    casino, complain, dispute, officer, staff, read_pdf, clock
):
    with Receiver(casino) as receiver:
        officer.press(dispute, "decide", **DECISION)
        assert "Rossi/7" in str(receiver.take())
    path = f"{DISPUTES}/{dispute.id}"
    assert casino.call("POST", f"{path}/notes", {"text": "Ms Rossi rang."}, key="n").ok
    assert sorted(tables_that_name_her()) == ["Dispute", "IdempotencyRecord", "Message", "Note", "Player"]

    clock.shift(timedelta(days=30))
    assert erase_player(player=dispute.player, **by_test()) == []
    assert tables_that_name_her() == []
    assert (complain()["id"], complain()["complaint"], Dispute.objects.count()) == (str(dispute.id), "", 1)
    reader = staff("regulator")
    assert "(Erased.)" in reader.read(dispute) and not casino.operator.alerts.exists()
    pdf = reader.post(url_of(dispute, "pdf"), {"language": "en"})
    assert "erased with the player's personal data" in read_pdf(pdf.content).text


def test_a_pending_erasure_can_be_cancelled(dispute, officer, staff, clock):
    player = dispute.player
    officer.press(player, "erase")
    officer.press(dispute, "decide", **DECISION)
    assert staff("support").post(url_of(player, "cancel-pending-erasure"), {"reason": "No"}).status_code == 403
    assert "The erasure is cancelled" in officer.press(player, "cancel-pending-erasure", reason="An appeal")
    event = Event.objects.get(kind="player.erasure_cancelled")
    assert (event.actor, Event.objects.get(kind="reason.given").body["reason"]) == (officer.staff.actor, "An appeal")
    clock.shift(timedelta(days=31))
    assert {"Player", "Note"} <= set(tables_that_name_her())


def test_a_cancellation_that_overtakes_the_worker_stands(dispute, officer, clock, monkeypatch):
    def cancel_meanwhile(player, actor, now):
        erasure.cancel_erasure(player=player, reason="A mistake", **by_test())

    officer.press(dispute.player, "erase")
    officer.press(dispute, "decide", **DECISION)
    clock.shift(timedelta(days=31))
    monkeypatch.setattr(erasure, "_PREPARATIONS", [cancel_meanwhile])
    assert {"Player", "Note"} <= set(tables_that_name_her())


@pytest.mark.postgresql
def test_a_reopening_and_an_erasure_at_once_both_finish(transactional_db, dispute, officer, clock, monkeypatch):
    def reopen():
        erasing.wait(30)
        handling.reopen(dispute=Dispute.objects.get(), reason="An appeal.", **by_test())

    def let_the_reopening_start(player):
        erasing.set()
        wait_for(lambda: connection.cursor().execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchone())

    officer.press(dispute, "decide", **DECISION)
    clock.shift(timedelta(days=31))
    erasing = threading.Event()
    monkeypatch.setattr(erasure, "_STEPS", [let_the_reopening_start, *erasure._STEPS])
    at_once(reopen, lambda: erase_player(player=dispute.player, **by_test()))
    assert Dispute.objects.values_list("status", "reference").get() == ("open", "")


@pytest.fixture
def erased(dispute, officer, clock):
    """A decided dispute whose player has been erased."""
    officer.press(dispute, "decide", **DECISION)
    clock.shift(timedelta(days=31))
    assert erase_player(player=dispute.player, **by_test()) == []
    return Dispute.objects.get()


def test_a_note_that_is_added_after_the_erasure_is_erased_too(casino, erased, staff):
    page = staff("support").press(erased, "note", text="Ms Rossi rang.")
    assert casino.call("POST", f"{DISPUTES}/{erased.id}/notes", {"text": "Ms Rossi wrote."}, key="n").ok
    assert tables_that_name_her() == [] and not casino.operator.alerts.exists()
    assert "This dispute's text will be erased shortly" in page


@pytest.mark.parametrize("is_new", [False, True])
def test_a_dispute_that_is_opened_after_the_erasure_is_erased_in_its_turn(casino, erased, staff, clock, is_new):
    if is_new:
        assert casino.call("POST", DISPUTES, {"player_id": "anna", "complaint": "Rossi again."}, key="again").ok
    else:
        handling.reopen(dispute=erased, reason="Ms Rossi appeals.", **by_test())
    assert "Note" in tables_that_name_her()
    staff("compliance").press(Dispute.objects.get(status="open"), "decide", outcome="withdrawn", explanation="Rossi?")
    clock.shift(timedelta(days=30))
    assert tables_that_name_her() == []


@pytest.mark.postgresql
def test_a_note_that_is_added_during_the_erasure_is_erased_too(transactional_db, dispute, officer, clock, monkeypatch):
    def add_note():
        erasing.wait(30)
        handling.add_note(dispute=Dispute.objects.get(), text="Ms Rossi rang.", **by_test())
        added.set()

    def let_the_note_start(player):
        erasing.set()
        waiting = "SELECT 1 FROM pg_locks WHERE NOT granted"
        wait_for(lambda: added.is_set() or connection.cursor().execute(waiting).fetchone())

    officer.press(dispute, "decide", **DECISION)
    clock.shift(timedelta(days=31))
    erasing, added = threading.Event(), threading.Event()
    monkeypatch.setattr(erasure, "_STEPS", [*erasure._STEPS, let_the_note_start])
    at_once(add_note, lambda: erase_player(player=dispute.player, **by_test()))
    assert tables_that_name_her() == []
