"""A check that fails in a command raises the alert, as it does anywhere else."""

from uuid import uuid4

import pytest
from django.core.management import CommandError
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from audit.log.sealing import seal
from audit.management.commands import replay
from audit.replay import history
from core.events.models import Event
from games.models import Bet, Round
from operators.alerts.models import Alert
from tests.rig import hands
from tests.rig.forgery import change

COMMANDS = ["replay ID", "replay --all", "verify_audit"]


@pytest.fixture
def run(anna, command):
    """Runs a command on a database that holds one sealed round."""
    round_id = hands.play(anna, cards=hands.LOSE)["round"]["id"]
    seal(now=timezone.now())
    return lambda line: command(*line.replace("ID", round_id).split())


@pytest.fixture
def refuse_writes(transactional_db):
    """Makes the connection read-only, as one to a replica is."""
    switch = "PRAGMA query_only = {}" if connection.vendor == "sqlite" else "SET default_transaction_read_only = {}"
    yield lambda: connection.cursor().execute(switch.format("on"))
    connection.cursor().execute(switch.format("off"))


def forge_settlement():
    change(Event.objects.filter(kind="round.settled"), hash="0" * 64)


@pytest.mark.parametrize("line", COMMANDS)
def test_a_failed_command_turns_the_integrity_page_red(casino, rival, run, staff, line):
    officer, page = staff("compliance"), reverse("admin:integrity")
    assert run(line)[0] == 0 and not Alert.objects.exists()
    forge_settlement()
    assert [run(line)[0] for _ in range(2)] == [1, 1]
    [alert] = casino.operator.alerts.all()
    assert alert.severity == "critical" and alert.title in officer.read(page)
    assert "Audit log Failed" in officer.read(reverse("admin:index"))
    # The log is shared, so a break in it concerns every operator, but its place is not theirs to see.
    assert ["table/" in each.detail for each in rival.operator.alerts.all()] == [False] * (line == "verify_audit")


@pytest.mark.parametrize("line", COMMANDS)
def test_on_a_read_only_database_a_command_gives_its_result_and_says_that_no_alert_was_raised(
    refuse_writes, run, capsys, line
):
    forge_settlement()
    refuse_writes()
    code, result = run(line)
    assert (code, result["ok"]) == (1, False)
    assert capsys.readouterr().err.count("The alert could not be raised") == 1
    assert not Alert.objects.exists()


def test_on_a_read_only_database_a_good_record_passes_and_only_the_workers_are_refused(refuse_writes, run, capsys):
    refuse_writes()
    assert [run(line)[0] for line in COMMANDS] == [0, 0, 0]
    assert capsys.readouterr().err == ""
    with pytest.raises(CommandError, match=r"cannot be queued.*read-?only"):
        run("replay --all --workers")


def test_each_operator_is_alerted_and_none_is_flooded(casino, rival, command, monkeypatch):
    for player in (casino.seat("anna"), rival.seat("rita")):
        for _ in range(3):
            hands.play(player)
    change(Bet.objects.all(), returned=12345)
    monkeypatch.setattr(history, "MAX_FAILURES_KEPT", 1)
    monkeypatch.setattr(replay, "MAX_ALERTS", 2)
    assert command("replay", "--all")[1]["failed"] == 6
    assert [each.operator.alerts.count() for each in (casino, rival)] == [2, 2]


def test_a_round_whose_operator_was_forged_alerts_every_operator(casino, rival, run):
    change(Round.objects.all(), operator_id=uuid4())
    assert run("replay --all")[0] == 1
    assert [each.operator.alerts.count() for each in (casino, rival)] == [1, 1]
