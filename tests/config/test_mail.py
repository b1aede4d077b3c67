"""An invitation link is a login, so in production it must never reach a log."""

import smtplib

import pytest
from django.core.mail.backends.locmem import EmailBackend
from django.utils import timezone

from config.tasks import TASKS
from operators.alerts.models import Alert, Mail
from operators.staff.invitations import invite
from tests.rig.installation import Installation

SEND = "from config.tasks import TASKS; TASKS['send_mail']()"


@pytest.fixture
def link(casino):
    return invite(operator=casino.operator, email="m@example.com", role="manager", actor="command", now=timezone.now())


@pytest.mark.postgresql
def test_production_without_a_mail_server_neither_prints_nor_keeps_a_link(transactional_db, link, tmp_path):
    with Installation(tmp_path, "tests") as site:
        site.use_production()
        done = site.command("shell", "--no-imports", "-c", SEND)
    assert link.rstrip("/").rpartition("/")[2] not in done.stdout + done.stderr
    assert not Mail.objects.exists()


def test_staff_are_told_for_as_long_as_production_has_no_mail_server(casino, settings):
    TASKS["send_mail"]()
    assert not Alert.objects.exists()
    settings.PRODUCTION = True
    TASKS["send_mail"]()
    assert "CUTCARD_SMTP_HOST" in Alert.objects.get(resolved_at=None).detail
    settings.EMAIL_HOST = "mail.example"
    TASKS["send_mail"]()
    assert Alert.objects.get().resolved_at


class SpamFilter(EmailBackend):
    def send_messages(self, messages):
        raise smtplib.SMTPDataError(554, f"This looks like spam: {messages[0].body}".encode())


def test_a_mail_servers_refusal_is_logged_without_what_it_quotes(link, settings, caplog):
    settings.EMAIL_BACKEND = f"{__name__}.SpamFilter"
    TASKS["send_mail"]()
    assert "554" in caplog.text and link not in caplog.text
