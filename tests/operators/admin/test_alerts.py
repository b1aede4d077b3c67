import socket
from datetime import UTC, datetime, timedelta

from operators.admin.display import list_url, url_of
from operators.alerts.mail import send_due_mail
from operators.alerts.models import Alert, Mail
from operators.alerts.raising import raise_alert, resolve_alert

NOON = datetime(2026, 7, 1, 12, tzinfo=UTC)


def alert(operator, title="The wallet is down", **more):
    raise_alert(operator=operator, key="wallet", title=title, now=NOON, **more)


def test_an_alert_is_emailed_once_until_it_is_resolved(casino, rival, staff, mailoutbox):
    manager = staff("manager")
    staff("support"), staff("manager", rival)
    alert(casino.operator)
    alert(casino.operator, "The wallet is still down")
    send_due_mail(now=NOON)
    assert [(mail.to, mail.subject) for mail in mailoutbox] == [([manager.staff.email], "[Lido] The wallet is down")]
    assert url_of(Alert.objects.get()) in mailoutbox[0].body
    assert "still down" in manager.read(list_url(Alert, state="open"))

    resolve_alert(operator=casino.operator, key="wallet", now=NOON)
    assert "still down" not in manager.read(list_url(Alert, state="open"))
    alert(casino.operator)
    send_due_mail(now=NOON)
    assert len(mailoutbox) == 2


def test_mail_waits_for_a_server_that_is_down(casino, staff, settings, mailoutbox):
    staff("manager")
    alert(casino.operator)
    working = settings.EMAIL_BACKEND
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    with socket.socket() as deaf:  # it holds the port, and does not listen
        deaf.bind(("127.0.0.1", 0))
        settings.EMAIL_HOST, settings.EMAIL_PORT = deaf.getsockname()
        send_due_mail(now=NOON)
    settings.EMAIL_BACKEND = working
    send_due_mail(now=NOON + timedelta(seconds=59))
    assert not mailoutbox
    send_due_mail(now=NOON + timedelta(seconds=60))
    assert len(mailoutbox) == 1
    assert not Mail.objects.exists()


def test_an_alert_for_everyone_is_closed_by_each_operator_for_itself(casino, rival, staff):
    alert(None)
    ours, theirs = casino.operator.alerts.get(), rival.operator.alerts.get()
    manager = staff("manager")
    assert "is required" in manager.press(ours, "close")
    assert staff("regulator").post(url_of(ours, "close"), {"reason": "Seen"}).status_code == 403
    assert manager.post(url_of(theirs, "close"), {"reason": "Seen"}).status_code == 404
    assert f"Resolved by {manager.staff.username}" in manager.press(ours, "close", reason="Seen")
    assert Alert.objects.get(resolved_at=None) == theirs


def test_a_list_pages_without_counting_and_refuses_undeclared_lookups(casino, staff):
    for number in range(51):
        raise_alert(operator=casino.operator, key=str(number), title="Alert", now=NOON)
    manager = staff("manager")
    assert "Page 1 Next" in manager.read(list_url(Alert))
    assert "Previous Page 2" in (last := manager.read(list_url(Alert, p=2)))
    assert "Page 2 Next" not in last
    assert manager.get(list_url(Alert, key__startswith="1")).status_code == 400
