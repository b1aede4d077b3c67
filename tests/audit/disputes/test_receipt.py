"""The day on which a complaint was received, and the deadline that counts from it."""

from datetime import UTC, date, datetime

import pytest
import time_machine
from django.urls import reverse

from audit.disputes.models import Dispute
from games.models import Bet
from tests.rig import hands

DISPUTES = "/v1/operator/disputes"


@pytest.fixture(autouse=True)
def _march_20():
    with time_machine.travel(datetime(2026, 3, 20, 12, tzinfo=UTC)):
        yield


def test_the_deadline_and_the_letter_count_from_the_day_of_receipt(anna, officer, letter):
    hands.play(anna)
    fields = {"bets": [Bet.objects.get().id], "complaint": "Unfair.", "language": "en"}
    page = officer.press(reverse("admin:open_dispute"), **fields, received_on="2026-03-02")
    assert "Complaint received 2 Mar 2026 Due 12 Mar 2026 Overdue" in page
    assert "Complaint received 2 March 2026" in letter(Dispute.objects.get())


def test_correcting_the_day_moves_the_usual_deadline_but_not_a_chosen_one(casino, anna, officer):
    body = {"player_id": "anna", "complaint": "Unfair.", "received_on": "2026-03-15"}
    opened = casino.call("POST", DISPUTES, body, key="1").ok
    assert (opened["received_on"], opened["due_on"]) == ("2026-03-15", "2026-03-25")

    def due_after(**changes):
        return casino.call("PATCH", f"{DISPUTES}/{opened['id']}", changes).ok["due_on"]

    assert due_after(received_on="2026-03-12") == "2026-03-22"
    assert due_after(due_on="2026-04-30") == due_after(received_on="2026-03-11") == "2026-04-30"
    page = officer.press(Dispute.objects.get(), "assign", received_on="2026-03-18")
    assert Dispute.objects.get().due_on == date(2026, 3, 28) and "received 2026-03-18, due 2026-03-28" in page


@pytest.mark.parametrize(
    ("dates", "field"),
    [
        ({"received_on": "2026-03-21"}, "received_on"),
        ({"received_on": "0026-03-02"}, "received_on"),
        ({"received_on": "2026-03-10", "due_on": "2026-03-09"}, "due_on"),
    ],
)
def test_an_impossible_day_is_refused(casino, anna, dates, field):
    answer = casino.call("POST", DISPUTES, {"player_id": "anna", "complaint": "Unfair."} | dates, key="1")
    [error] = answer.body["errors"]
    assert (answer.status, error["field"]) == (400, field) and "Must be from" in str(error)
