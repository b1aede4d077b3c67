from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.utils import timezone

from audit.disputes import cases, rulings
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
def case(casino):
    assert casino.put_player("anna", name="Anna Rossi").ok
    return cases.open_case(player=Player.objects.get(), complaint="Anna Rossi lost unfairly.", **by_test())


def test_each_change_is_an_event_that_holds_no_words(case, officer):
    due = timezone.localdate() + timedelta(days=3)
    officer.press(case, "note", text="Phoned Anna Rossi.")
    officer.press(case, "assign", owner=officer.staff.pk, received_on=case.received_on, due_on=due)
    officer.press(case, "assign", owner=officer.staff.pk, received_on=case.received_on, due_on=due)
    officer.press(case, "decide", outcome="rejected", explanation="Dear Anna Rossi, the cards were fair.")
    page = officer.press(case, "reopen", reason="Anna Rossi went to the adjudicator.", due_on=due)

    kinds = ["opened", "noted", "assigned", "decided", "reopened"]
    assert [each.event.kind for each in history_of(case)] == [f"dispute.{kind}" for kind in kinds]
    assert not Event.objects.filter(canonical__contains="Rossi").exists()
    assert "Phoned Anna Rossi." in page and "Decided: rejected Dear Anna Rossi, the cards were fair." in page
    assert all("Dispute 1" in officer.read(each.event) for each in history_of(case))
    case.refresh_from_db()
    assert (case.status, case.ruling, case.owner, case.due_on) == ("open", None, officer.staff, due)


def test_words_changed_in_the_database_show_and_stop_the_pdf(case, officer):
    Note.objects.update(text="I have no complaint.")
    assert "Its text was changed in the database" in officer.read(case)
    assert "no longer what the audit log recorded" in officer.press(case, "pdf", language="en")


def test_a_ruling_that_no_event_records_stops_the_pdf(case, officer):
    forged = case.notes.create(kind=Note.Kind.RULING, text="No.", author="command", written_at=timezone.now())
    Dispute.objects.update(status="rejected", outcome="rejected", ruling=forged, decided_at=forged.written_at)
    assert "no longer what the audit log recorded" in officer.press(case, "pdf", language="en")


def test_an_overdue_case_alerts_until_it_is_decided(casino, staff, wait, mailoutbox):
    casino.operator.time_zone = "Pacific/Auckland"
    casino.operator.save()
    officer, owner = staff("compliance").staff, staff("support").staff
    assert casino.put_player("anna").ok
    case = cases.open_case(player=Player.objects.get(), complaint="Unfair.", **by_test())
    cases.assign(dispute=case, owner=owner, received_on=case.received_on, due_on=case.due_on, **by_test())
    send_due_mail(now=timezone.now())
    assert {(mail.to[0], mail.subject) for mail in mailoutbox} == {
        (officer.email, "[Lido] Dispute 1 needs an owner"),
        (owner.email, "[Lido] Dispute 1 is yours"),
    }

    open_alerts = casino.operator.alerts.filter(resolved_at=None).values_list("title", flat=True)
    end = datetime.combine(case.due_on + timedelta(days=1), time(), ZoneInfo("Pacific/Auckland"))
    wait((end - timezone.now()).total_seconds() - 1)
    remind_of_overdue(now=timezone.now())
    assert not open_alerts.all()
    wait(2)
    remind_of_overdue(now=timezone.now())
    assert list(open_alerts.all()) == ["Dispute 1 is overdue"]
    manager = staff("manager")
    assert "1 overdue" in manager.read("/admin/")
    assert "Dispute 1 anna Open" in manager.read("/admin/disputes/dispute/?queue=overdue&q=dispute+1")
    rulings.decide(dispute=case, outcome="rejected", explanation="It was fair.", **by_test())
    assert not open_alerts.all()


def test_who_may_do_what(case, staff, rival):
    def offered(role):
        page = staff(role).get(url_of(case)).content.decode()
        return {slug for slug in ("pdf", "note", "assign", "decide") if f"/do/{slug}/" in page}

    assert offered("regulator") == {"pdf"}
    assert offered("finance") == {"pdf", "note"}
    assert offered("support") == {"pdf", "note", "assign"}
    assert offered("manager") == {"pdf", "note", "assign", "decide"}
    stranger = staff("compliance", rival)
    assert stranger.post(url_of(case, "pdf"), {"language": "en"}).status_code == 404
    assert "valid choice" in staff("manager").press(case, "assign", owner=stranger.staff.pk, due_on=case.due_on)


def test_cases_opened_at_once_get_numbers_in_a_row(transactional_db, casino):
    assert casino.put_player("anna").ok and casino.put_player("bruno").ok
    players = list(Player.objects.all()) * 2
    at_once(*(lambda each=each: cases.open_case(player=each, complaint="Unfair.", **by_test()) for each in players))
    assert sorted(Dispute.objects.values_list("number", flat=True)) == [1, 2, 3, 4]
