from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.utils import timezone

from audit.disputes import handling, rulings
from audit.disputes.deadlines import remind_of_overdue
from audit.disputes.models import Dispute, Note
from audit.disputes.notes import history_of
from core.events.models import Event
from operators.admin.display import url_of
from operators.alerts.mail import send_due_mail
from tests.rig.casino import by_test
from tests.rig.races import at_once
from wallets.models import Player


@pytest.fixture
def dispute(casino):
    assert casino.put_player("anna", name="Anna Rossi").ok
    return handling.open_dispute(player=Player.objects.get(), complaint="Anna Rossi lost unfairly.", **by_test())


def test_each_change_is_an_event_that_holds_no_words(dispute, officer):
    due = timezone.localdate() + timedelta(days=3)
    officer.press(dispute, "note", text="Phoned Anna Rossi.")
    officer.press(dispute, "assign", owner=officer.staff.pk, received_on=dispute.received_on, due_on=due)
    officer.press(dispute, "assign", owner=officer.staff.pk, received_on=dispute.received_on, due_on=due)
    officer.press(dispute, "decide", outcome="rejected", explanation="Dear Anna Rossi, the cards were fair.")
    page = officer.press(dispute, "reopen", reason="Anna Rossi went to the adjudicator.", due_on=due)

    kinds = ["opened", "noted", "assigned", "decided", "reopened"]
    assert [each.event.kind for each in history_of(dispute)] == [f"dispute.{kind}" for kind in kinds]
    assert not Event.objects.filter(canonical__contains="Rossi").exists()
    assert "Phoned Anna Rossi." in page and "Dispute decided: rejected Dear Anna Rossi, the cards were fair." in page
    assert all("Dispute 1" in officer.read(each.event) for each in history_of(dispute))
    dispute.refresh_from_db()
    assert (dispute.status, dispute.ruling, dispute.owner, dispute.due_on) == ("open", None, officer.staff, due)


def test_words_changed_in_the_database_show_and_stop_the_pdf(dispute, officer):
    Note.objects.update(text="I have no complaint.")
    assert "Its text was changed in the database" in officer.read(dispute)
    assert "no longer what the audit log recorded" in officer.press(dispute, "pdf", language="en")


def test_a_ruling_that_no_event_records_stops_the_pdf(dispute, officer):
    forged = dispute.notes.create(kind=Note.Kind.RULING, text="No.", author="command", written_at=timezone.now())
    Dispute.objects.update(status="rejected", outcome="rejected", ruling=forged, decided_at=forged.written_at)
    assert "no longer what the audit log recorded" in officer.press(dispute, "pdf", language="en")


def test_an_overdue_dispute_alerts_until_it_is_decided(casino, staff, wait, mailoutbox):
    casino.operator.time_zone = "Pacific/Auckland"
    casino.operator.save()
    officer, owner = staff("compliance").staff, staff("support").staff
    assert casino.put_player("anna").ok
    dispute = handling.open_dispute(player=Player.objects.get(), complaint="Unfair.", **by_test())
    handling.assign(dispute=dispute, owner=owner, received_on=dispute.received_on, due_on=dispute.due_on, **by_test())
    send_due_mail(now=timezone.now())
    assert {(mail.to[0], mail.subject) for mail in mailoutbox} == {
        (officer.email, "[Lido] Dispute 1 needs an owner"),
        (owner.email, "[Lido] Dispute 1 is yours"),
    }

    open_alerts = casino.operator.alerts.filter(resolved_at=None).values_list("title", flat=True)
    end = datetime.combine(dispute.due_on + timedelta(days=1), time(), ZoneInfo("Pacific/Auckland"))
    wait((end - timezone.now()).total_seconds() - 1)
    remind_of_overdue(now=timezone.now())
    assert not open_alerts.all()
    wait(2)
    remind_of_overdue(now=timezone.now())
    assert list(open_alerts.all()) == ["Dispute 1 is overdue"]
    manager = staff("manager")
    assert "1 overdue" in manager.read("/admin/")
    assert "Dispute 1 anna Open" in manager.read("/admin/disputes/dispute/?queue=overdue&q=dispute+1")
    rulings.decide(dispute=dispute, outcome="rejected", explanation="It was fair.", **by_test())
    assert not open_alerts.all()


def test_who_may_do_what(dispute, staff, rival):
    def offered(role):
        page = staff(role).get(url_of(dispute)).content.decode()
        return {slug for slug in ("pdf", "note", "assign", "decide") if f"/do/{slug}/" in page}

    assert offered("regulator") == {"pdf"}
    assert offered("finance") == {"pdf", "note"}
    assert offered("support") == {"pdf", "note", "assign"}
    assert offered("manager") == {"pdf", "note", "assign", "decide"}
    stranger = staff("compliance", rival)
    assert stranger.post(url_of(dispute, "pdf"), {"language": "en"}).status_code == 404
    assert "valid choice" in staff("manager").press(dispute, "assign", owner=stranger.staff.pk, due_on=dispute.due_on)


def test_disputes_opened_at_once_get_numbers_in_a_row(transactional_db, casino):
    assert casino.put_player("anna").ok and casino.put_player("bruno").ok
    players = list(Player.objects.all()) * 2
    at_once(
        *(lambda each=each: handling.open_dispute(player=each, complaint="Unfair.", **by_test()) for each in players)
    )
    assert sorted(Dispute.objects.values_list("number", flat=True)) == [1, 2, 3, 4]
