"""The operator comes from the path. The walk in tests/config sends every form from two tabs."""

from datetime import UTC, datetime

import pytest
from django.utils import timezone

from games.suspensions.models import Suspension
from operators.admin.display import list_url, url_of
from operators.alerts.mail import send_due_mail
from operators.alerts.models import Alert
from operators.alerts.raising import raise_alert
from operators.approvals.models import Approval
from tests.rig.casino import Casino
from tests.rig.forms import Page
from tests.rig.office import words_of

SUSPEND = "/admin/games/table/do/suspend-all/"


@pytest.fixture
def both(casino, rival, staff):
    return staff("manager", casino, rival)


def test_suspending_all_play_acts_on_the_operator_whose_form_it_is(casino, rival, both):
    page = Page(both.get(url_of(casino.operator), follow=True))
    form = next(
        url
        for url in Page(both.get(next(url for url in page.links if url.endswith("/games/table/")))).links
        if "suspend-all" in url
    )
    both.read(rival.table())
    words = both.press(form, reason="Fire")
    assert Suspension.objects.get().operator == casino.operator
    assert "All play at Lido is suspended" in words


def test_a_path_that_could_mean_either_operator_asks_and_changes_nothing(both):
    assert {"/admin/@lido/reports/bets/?to=2026-01-31", "/admin/@rival/reports/bets/?to=2026-01-31"} <= set(
        Page(both.get("/admin/reports/bets/?to=2026-01-31")).links
    )
    response = both.post(SUSPEND, {"reason": "Fire"})
    assert (response.status_code, "Nothing was changed" in words_of(response)) == (400, True)
    assert not Suspension.objects.exists()


def test_a_path_of_one_operator_reaches_no_row_of_another(casino, rival, both, staff):
    assert both.post(f"/admin/@lido/games/table/{rival.table().pk}/do/suspend/", {"reason": "Fire"}).status_code == 404
    for slug in ("rival", "nobody"):
        assert staff("manager").post(f"/admin/@{slug}/games/table/do/suspend-all/", {"reason": "x"}).status_code == 404
    assert not Suspension.objects.exists()


def test_stored_and_emailed_links_lead_to_their_own_operator_and_its_time_zone(casino, staff, mailoutbox, settings):
    tokyo = Casino("Tokyo", time_zone="Asia/Tokyo")
    manager, noon = staff("manager", casino, tokyo), datetime(2026, 7, 1, 12, tzinfo=UTC)
    raise_alert(operator=tokyo.operator, key="wallet", title="No wallet", link="/admin/remote/delivery/?p=1", now=noon)
    send_due_mail(now=noon)
    page = manager.get(mailoutbox[0].body.split()[-1].removeprefix(settings.PUBLIC_URL), follow=True)
    assert "1 Jul 2026, 21:00:00" in words_of(page)
    assert "/admin/@tokyo/remote/delivery/?p=1" in Page(page).links
    assert "No wallet" not in manager.read("/admin/@lido/alerts/alert/")
    assert (timezone.get_current_timezone_name(), list_url(Alert)) == ("UTC", "/admin/alerts/alert/")

    limits = {"currency": "EUR", "min_bet": "1", "max_bet": "900", "reason": "More"}
    manager.confirm(
        "/admin/@tokyo/games/table/do/change-many/", **limits, tables=[each.pk for each in tokyo.operator.tables.all()]
    )
    assert Approval.objects.get().link == "/admin/games/table/"
    assert '/admin/@tokyo/games/table/">Open the page' in manager.get(url_of(Approval.objects.get())).text


def test_an_alert_that_one_operators_page_raises_for_all_names_no_other(casino, rival, staff, settings, mailoutbox):
    settings.PRODUCTION = True
    theirs = staff("manager", rival)
    staff("manager").press("/admin/integrity/")
    send_due_mail(now=timezone.now())
    page = theirs.get(url_of(rival.operator.alerts.get()))
    assert "/admin/@rival/integrity/" in Page(page).links
    assert "lido" not in page.text + next(mail.body for mail in mailoutbox if mail.to == [theirs.staff.email])


def test_the_login_page_opens_for_somebody_who_is_logged_in(both):
    assert "Log in" in both.read("/admin/login/")
