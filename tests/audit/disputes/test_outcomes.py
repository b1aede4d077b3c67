"""What was decided is kept apart from what was paid."""

import pytest

from audit.disputes.handling import open_dispute
from audit.disputes.models import Dispute
from core.events.journal import record
from operators.approvals.models import Approval
from tests.rig.casino import by_test
from tests.rig.events import undeclared
from tests.rig.webhooks import Receiver
from wallets.adjustments import correct_bet
from wallets.models import Adjustment


def over_api(casino, dispute):
    return casino.get(f"/v1/operator/disputes/{dispute.id}").ok


def test_a_justified_complaint_with_nothing_left_to_refund_is_upheld(casino, late, officer, letter):
    bet = late.bets.get()
    correct_bet(player=bet.player, bet_id=bet.id, kind=Adjustment.Kind.VOID, reason="Goodwill", **by_test())
    officer.press(late, "decide", outcome="upheld", explanation="You were right.")
    assert "The complaint is upheld. You were right." in letter(late)
    assert [over_api(casino, late)[name] for name in ("status", "outcome")] == ["closed", "upheld"]


@pytest.mark.parametrize(
    ("button", "outcome", "status", "words"),
    [
        ("decide", "partly_upheld", "closed", "The complaint is partly upheld. Because. No money is paid"),
        ("decide", "rejected", "rejected", "The complaint is rejected. Because. No money is paid"),
        ("decide", "withdrawn", "closed", "The complaint was withdrawn. Because. No money is paid"),
        (
            "refund",
            "rejected",
            "refunded",
            "The complaint is rejected. Because. Paid to the player in this dispute: €2",
        ),
        ("void", "partly_upheld", "voided", "The complaint is partly upheld. Because. The bets marked “Void” below"),
    ],
)
def test_any_outcome_goes_with_any_payment(casino, streak, officer, staff, letter, button, outcome, status, words):
    fields = {"outcome": outcome, "explanation": "Because.", "bets": [streak.bets[0].id]}
    with Receiver(casino) as receiver:
        if button == "decide":
            officer.press(streak, button, **fields)
        else:
            officer.confirm(streak, button, **fields)
            manager, approval = staff("manager"), Approval.objects.get()
            assert f"Outcome {Dispute.Outcome(outcome).label}" in manager.read(approval).replace("– ", "")
            manager.press(approval, "accept")
        [sent] = [each["data"] for each in receiver.take() if each["type"] == "dispute.decided"]
    shown = over_api(casino, streak)
    assert (shown["status"], shown["outcome"]) == (sent["status"], sent["outcome"]) == (status, outcome)
    assert casino.get(f"/v1/operator/disputes?outcome={outcome}&status={status}").ok["results"] == [shown]
    assert words in letter(streak)

    officer.press(streak, "reopen", reason="An appeal.", due_on=streak.due_on)
    assert over_api(casino, streak)["outcome"] is None


def test_a_duplicate_names_the_dispute_that_answers_it(casino, streak, late, officer, letter):
    twin = open_dispute(player=streak.player, complaint="Again.", **by_test())
    fields = {"outcome": "duplicate", "explanation": "See our first letter."}
    assert "Choose the dispute" in officer.press(twin, "decide", **fields)
    assert "valid choice" in officer.press(twin, "decide", **fields, duplicate_of=late.pk)
    assert "Duplicate of Dispute 1" in officer.press(twin, "decide", **fields, duplicate_of=streak.pk)
    assert "The complaint repeats dispute 1" in letter(twin)
    assert over_api(casino, twin)["duplicate_of"] == str(streak.id)
    assert "valid choice" in officer.press(streak, "decide", **fields, duplicate_of=twin.pk)


def test_a_complaint_is_not_judged_without_its_rounds(streak, officer):
    bare = open_dispute(player=streak.player, complaint="It is rigged.", **by_test())
    assert "Add the rounds" in officer.press(bare, "decide", outcome="rejected", explanation="It is not.")
    assert "Outcome Withdrawn" in officer.press(bare, "decide", outcome="withdrawn", explanation="As you asked.")


def test_a_refund_that_was_requested_under_1_0_0_upholds_the_complaint(streak, officer, staff):
    officer.confirm(streak, "refund", bets=[streak.bets[0].id], outcome="rejected", explanation="Sorry.")
    approval = Approval.objects.get()
    del approval.payload["outcome"]
    approval.save()
    staff("manager").press(approval, "accept")
    assert Dispute.objects.values_list("status", "outcome").get() == ("refunded", "upheld")


def test_a_decision_that_was_recorded_by_1_0_0_is_notified_with_its_outcome(casino, streak):
    with Receiver(casino) as receiver:
        for status in ("rejected", "voided"):
            body = {"case": 1, "player": streak.player_id, "text": {"id": streak.id, "digest": "0" * 64}}
            decided = undeclared("dispute.decided", status=status, adjustments=[], **body)
            record(casino.operator.stream, decided, subject=streak.id, **by_test())
        sent = {
            each["data"]["status"]: each["data"]["outcome"] for each in receiver.take() if "dispute" in each["data"]
        }
    assert sent == {"rejected": "rejected", "voided": "upheld"}


def test_a_bet_that_won_can_be_refunded_a_stated_amount_under_the_disputes_number(
    casino, streak, officer, staff, letter
):
    won, before = streak.bets[1], casino.balance("anna")
    officer.confirm(streak, "refund", bets=[won.id], amount="3", outcome="upheld", explanation="It was underpaid.")
    staff("manager").press(Approval.objects.get(), "accept")
    assert casino.balance("anna") == before + 300

    text = letter(streak)
    assert "Refund, dispute 1" in text and "dispute 1: the player receives €3.00" in text and "Adjustment" not in text
    for page in (won, won.player, won.player.transfers.get(kind="adjustment")):
        assert "Refund, dispute 1" in officer.read(page)
    assert "Dispute 1 anna" in officer.read(Adjustment.objects.get())
