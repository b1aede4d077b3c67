import re

import pytest
from django.utils import timezone
from django.utils.datastructures import MultiValueDict

from audit.disputes import handling, rulings
from audit.disputes.erasure import erase_disputes
from audit.disputes.models import Dispute
from audit.replay.story import replay_story
from core.errors import Refusal
from operators.admin.display import url_of, when
from operators.approvals.deciding import approve, expire_approvals
from operators.approvals.models import Approval
from tests.rig import scenes
from tests.rig.casino import by_test
from tests.rig.office import words_of
from tests.rig.races import at_once
from wallets.adjustments import correct_bet
from wallets.models import Adjustment

REFUND, VOID = Adjustment.Kind.REFUND, Adjustment.Kind.VOID
AFTER_PLAY = 10_000 - 200 + 400 - 600


def ids(dispute):
    return [bet.id for bet in dispute.bets]


def propose(dispute, kind=REFUND):
    return rulings.propose_remedy(
        dispute=dispute,
        outcome=Dispute.Outcome.UPHELD,
        kind=kind,
        bet_ids=ids(dispute),
        explanation="Sorry.",
        **by_test(),
    )


def test_a_refund_moves_no_money_until_a_second_person_approves(casino, streak, officer, staff):
    page = officer.confirm(streak, "refund", bets=ids(streak), amount="5,00", outcome="upheld", explanation="Goodwill.")
    assert "Pending approval" in page and casino.balance("anna") == AFTER_PLAY
    approval = Approval.objects.get()
    assert "no longer possible" in officer.press(approval, "accept")
    assert "no longer possible" in officer.press(streak, "decide", outcome="rejected", explanation="No.")

    finance = staff("finance")
    assert "The player receives €5.00" in finance.read(approval) and "Goodwill." in finance.read(approval)
    finance.press(approval, "accept")
    streak.refresh_from_db()
    assert (streak.status, streak.ruling.text, casino.balance("anna")) == ("refunded", "Goodwill.", AFTER_PLAY + 500)
    first, _, third = streak.bets
    assert dict(streak.adjustments.values_list("bet_id", "amount")) == {first.id: 200, third.id: 300}
    assert replay_story(round_id=first.round_id).ok


def test_a_void_gives_back_losses_and_takes_no_win(casino, streak, officer, staff):
    officer.confirm(streak, "void", bets=ids(streak), outcome="upheld", explanation="The table was faulty.")
    staff("manager").press(Approval.objects.get(), "accept")
    assert sorted(streak.adjustments.values_list("kind", "amount")) == [("void", 0), ("void", 200), ("void", 600)]
    assert casino.balance("anna") == AFTER_PLAY + 800

    page = officer.press(streak, "reopen", reason="More?", due_on=streak.due_on)
    assert "Decide with no payment" in page and "/do/refund/" not in officer.get(url_of(streak)).text
    assert "stays in it" in officer.press(streak, "remove-rounds", rounds=[streak.bets[0].round_id])
    assert casino.balance("anna") == AFTER_PLAY + 800


def test_an_amount_covers_losses_oldest_first_and_never_passes_the_stakes(streak):
    every = ids(streak)

    def plan(amount, bets=every):
        found = rulings.plan_remedy(dispute=streak, kind=REFUND, bet_ids=bets, amount=amount)
        return [(bet.amount, each) for bet, each in found]

    assert plan(None) == plan(800) == [(200, 200), (600, 600)]
    assert plan(1) == [(200, 1)]
    assert plan(900) == [(200, 200), (400, 100), (600, 600)]
    for amount, bets, fault in [(1201, every, "at most"), (None, every[1:2], "lost nothing"), (1, [], "Choose")]:
        with pytest.raises(Refusal, match=fault):
            plan(amount, bets)


def test_a_request_that_is_turned_down_or_overtaken_leaves_the_dispute_open(casino, streak, staff):
    manager = staff("manager")
    manager.press(propose(streak), "reject", note="Too generous.")
    assert "was not approved (rejected). Too generous." in manager.read(streak)

    approval, bet = propose(streak, VOID), streak.bets[2]
    correct_bet(player=bet.player, bet_id=bet.id, kind=REFUND, amount=50, reason="At the bet's page", **by_test())
    assert "was refunded by" in manager.press(approval, "accept")
    assert Dispute.objects.get().is_open and casino.balance("anna") == AFTER_PLAY + 50


def test_a_round_in_play_is_neither_shown_nor_ruled_on(anna, dispute_on, officer):
    assert anna.bet(cards="23 789 23").ok
    dispute = dispute_on(scenes.scene_of(anna))
    assert "still being played" in officer.read(dispute)
    assert "still being played" in officer.press(dispute, "decide", outcome="rejected", explanation="No.")
    assert "still being played" in officer.press(dispute, "pdf", language="en")


def test_two_disputes_approved_at_once_pay_once(transactional_db, casino, streak, staff):
    twin = handling.open_dispute(
        player=streak.player, complaint="Again.", round_ids=[streak.bets[0].round_id], **by_test()
    )

    def approving(approval, person):
        def call():
            try:
                return approve(approval=approval, staff=person, now=timezone.now())
            except Refusal as refusal:
                return refusal.code

        return call

    results = at_once(*(approving(propose(dispute), staff("manager").staff) for dispute in (streak, twin)))
    assert results.count(None) == 1 and {*results} <= {None, "bet_already_corrected", "approval_stale"}
    [winner] = Dispute.objects.filter(status="refunded")
    assert casino.balance("anna") == AFTER_PLAY + (800 if winner == streak else 200)


def submit_again(desk, approval):
    """Sends the form of the approval's “Submit again” button, and gives the page that follows."""
    page = desk.get(url_of(approval)).text
    action, form = re.search(
        r'<form method="post" action="([^"]+)"((?:(?!</form>).)*)Submit again', page, re.S
    ).groups()
    fields = MultiValueDict()
    for name, value in re.findall(r'name="(\w+)" value="([^"]*)"', form):
        fields.appendlist(name, value)
    return desk.post(action, dict(fields.lists()), follow=True)


@pytest.mark.parametrize("has_worker_ended_it", [False, True])
def test_a_superseded_refund_names_the_cause_and_can_be_submitted_again(streak, officer, staff, has_worker_ended_it):
    first, _, third = streak.bets
    officer.confirm(streak, "refund", bets=[first.id, third.id], outcome="upheld", explanation="Sorry, Ms Rossi.")
    approval, support = Approval.objects.get(), staff("support")
    support.press(third, "correct", reason="A fault")
    staff("manager").press(Approval.objects.get(kind="correction"), "accept")
    if has_worker_ended_it:
        expire_approvals(now=timezone.now())
    placed = when(third.placed_at, streak.operator)
    why = f"The bet of €6.00 at {third.table}, {placed}, was voided by {support.staff.username} on "
    assert why in officer.read(approval) and f"was not approved (superseded). {why}" in officer.read(streak)

    page = words_of(submit_again(officer, approval))
    assert "Sorry, Ms Rossi." in page and "anna receives €2.00." in page


def test_a_withdrawn_void_can_be_submitted_again_until_its_explanation_is_erased(streak, officer):
    officer.confirm(streak, "void", bets=ids(streak), outcome="partly_upheld", explanation="Sorry, Ms Rossi.")
    officer.press(approval := Approval.objects.get(), "withdraw")
    page = words_of(submit_again(officer, approval))
    assert "Sorry, Ms Rossi." in page and "anna receives €8.00." in page
    assert "Rossi" not in repr(Approval.objects.values().get())

    erase_disputes(streak.player)
    page = words_of(submit_again(officer, approval))
    assert "Rossi" not in page and "This field is required." in page
