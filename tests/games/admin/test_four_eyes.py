import pytest
from django.db import IntegrityError, transaction
from django.utils import timezone

from core.errors import Refusal
from core.events.models import Event
from games.models import Bet, Round
from operators.admin.display import url_of
from operators.alerts.mail import send_due_mail
from operators.approvals import deciding
from operators.approvals.models import Approval
from tests.rig.races import at_once

RAISE = {"currency": "EUR", "min_bet": "1", "max_bet": "900", "reason": "High rollers"}
GIFT = {"currency": "EUR", "direction": "add", "amount": "12,50", "reason": "Goodwill"}


@pytest.fixture
def asked(casino, manager, second):
    manager.confirm(casino.table(), "change-limits", **RAISE)
    return Approval.objects.get()


def test_the_second_person_is_emailed_old_against_new_and_the_asker_the_answer(asked, manager, second, mailoutbox):
    send_due_mail(now=timezone.now())
    assert [mail.to for mail in mailoutbox] == [[second.staff.email]]
    assert "Maximum bet: €500.00 → €900.00" in mailoutbox[0].body
    assert "Maximum bet €500.00 €900.00" in second.read(url_of(asked, "accept"))
    second.press(asked, "reject", note="Too high")
    send_due_mail(now=timezone.now())
    assert (mailoutbox[1].to, "Too high" in mailoutbox[1].body) == ([manager.staff.email], True)
    kinds = Event.objects.filter(subject=asked.id).order_by("id").values_list("kind", "actor")
    assert list(kinds) == [("approval.requested", manager.staff.actor), ("approval.rejected", second.staff.actor)]


def test_nobody_approves_their_own_request_or_outside_their_role(asked, manager, staff, rival):
    manager.staff.is_superuser = True
    manager.staff.save()
    for desk in (manager, staff("finance"), staff("manager", rival)):
        desk.post(url_of(asked, "accept"))
        with pytest.raises(Refusal) as refusal:
            deciding.approve(approval=asked, staff=desk.staff, now=timezone.now())
        assert refusal.value.code == "not_your_approval"
    with pytest.raises(IntegrityError), transaction.atomic():
        Approval.objects.update(status="approved", decided_by=manager.staff.actor)
    assert "Withdrawn" in manager.press(asked, "withdraw")


def test_a_request_is_stale_once_its_old_values_have_changed(asked, casino, anna, manager, second):
    manager.confirm(casino.table(), "change-limits", **RAISE | {"max_bet": "100"})
    assert "cannot be approved" in second.press(asked, "accept")
    assert Approval.objects.get().status == "stale"
    assert anna.view()["table"]["max_bet"] == 10_000


def test_a_request_expires_after_a_week_and_may_then_be_made_again(wait, asked, casino, manager, second):
    assert "already pending" in manager.confirm(casino.table(), "change-limits", **RAISE)
    wait(7 * 24 * 3600 - 1)
    deciding.expire_approvals(now=timezone.now())
    assert deciding.waiting_for(operator=casino.operator, staff=second.staff, now=timezone.now()) == [asked]
    wait(1)
    deciding.expire_approvals(now=timezone.now())
    assert Approval.objects.get().status == "stale"
    manager.force_login(manager.staff)
    assert "Sent for approval" in manager.confirm(casino.table(), "change-limits", **RAISE)


def test_an_adjustment_moves_money_only_once_approved(casino, anna, manager, approve):
    manager.press(casino.operator.players.get(), "adjust", **GIFT)
    assert casino.balance("anna") == 10_000
    approve()
    assert casino.balance("anna") == 11_250
    assert "Approved by Karl Ozols" in manager.read(casino.operator.adjustments.get())


def test_an_adjustment_that_would_overdraw_stays_waiting(casino, anna, manager, approve):
    manager.press(casino.operator.players.get(), "adjust", **GIFT | {"direction": "take", "amount": "100.01"})
    assert "Approved, and" not in approve()
    assert (Approval.objects.get().status, casino.balance("anna")) == ("pending", 10_000)


def test_several_people_who_approve_at_once_pay_once(transactional_db, casino, anna, manager, staff):
    manager.press(casino.operator.players.get(), "adjust", **GIFT)
    url, desks = url_of(Approval.objects.get(), "accept"), [staff("finance") for _ in range(4)]
    at_once(*(lambda desk=desk: desk.post(url) for desk in desks))
    assert casino.balance("anna") == 11_250
    assert Event.objects.filter(kind="approval.approved").count() == 1


def test_a_void_gives_the_stake_back_unless_the_round_ended_first(casino, anna, manager, approve):
    assert anna.bet(1000, cards="T 9 6 8").ok
    manager.press(Round.objects.get(), "void", reason="Frozen screen")
    approve()
    assert (anna.view()["round"]["status"], casino.balance("anna")) == ("void", 10_000)

    assert anna.bet(1000, cards="T 9 6 8").ok
    manager.press(Round.objects.get(ended_at=None), "void", reason="Frozen again")
    anna.finish()
    assert "cannot be approved" in approve()
    assert casino.balance("anna") == 9000


def test_a_settled_bet_is_corrected_once(casino, anna, manager, approve):
    assert anna.bet(1000, cards="T 9 6 8").ok
    anna.finish()
    bet = Bet.objects.get()
    assert "staked only €10.00" in manager.press(bet, "correct", amount="10.01", reason="Lag")
    manager.press(bet, "correct", reason="Lag")
    approve()
    assert casino.balance("anna") == 10_000
    assert "no longer possible" in manager.press(bet, "correct", reason="Lag")
