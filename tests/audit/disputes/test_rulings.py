import pytest
from django.utils import timezone

from audit.disputes import cases, rulings
from audit.disputes.models import Dispute
from audit.replay.story import replay_story
from core.errors import Refusal
from operators.admin.display import url_of
from operators.approvals.deciding import approve
from operators.approvals.models import Approval
from tests.rig import scenes
from tests.rig.casino import by_test
from tests.rig.races import at_once
from wallets.adjustments import correct_bet
from wallets.models import Adjustment

REFUND, VOID = Adjustment.Kind.REFUND, Adjustment.Kind.VOID
AFTER_PLAY = 10_000 - 200 + 400 - 600


def ids(case):
    return [bet.id for bet in case.bets]


def propose(case, kind=REFUND):
    return rulings.propose_remedy(
        dispute=case, outcome=Dispute.Outcome.UPHELD, kind=kind, bet_ids=ids(case), explanation="Sorry.", **by_test()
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


def test_a_request_that_is_turned_down_or_overtaken_leaves_the_case_open(casino, streak, staff):
    manager = staff("manager")
    manager.press(propose(streak), "reject", note="Too generous.")
    assert "was not approved (rejected). Too generous." in manager.read(streak)

    approval, bet = propose(streak, VOID), streak.bets[2]
    correct_bet(player=bet.player, bet_id=bet.id, kind=REFUND, amount=50, reason="At the bet's page", **by_test())
    assert "has changed since" in manager.press(approval, "accept")
    assert Dispute.objects.get().is_open and casino.balance("anna") == AFTER_PLAY + 50


def test_a_round_in_play_is_neither_shown_nor_ruled_on(anna, case_on, officer):
    assert anna.bet(cards="23 789 23").ok
    case = case_on(scenes.scene_of(anna))
    assert "still being played" in officer.read(case)
    assert "still being played" in officer.press(case, "decide", outcome="rejected", explanation="No.")
    assert "still being played" in officer.press(case, "pdf", language="en")


def test_two_cases_approved_at_once_pay_once(transactional_db, casino, streak, staff):
    twin = cases.open_case(player=streak.player, complaint="Again.", round_ids=[streak.bets[0].round_id], **by_test())

    def approving(approval, person):
        def call():
            try:
                return approve(approval=approval, staff=person, now=timezone.now())
            except Refusal as refusal:
                return refusal.code

        return call

    results = at_once(*(approving(propose(case), staff("manager").staff) for case in (streak, twin)))
    assert results.count(None) == 1 and {*results} <= {None, "bet_already_corrected", "approval_stale"}
    [winner] = Dispute.objects.filter(status="refunded")
    assert casino.balance("anna") == AFTER_PLAY + (800 if winner == streak else 200)
