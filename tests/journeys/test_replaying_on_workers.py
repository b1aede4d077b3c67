"""Long work on real workers."""

from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone

from audit.replay import jobs as replay_jobs
from audit.tasks import replay_part
from config.processes import COMMANDS
from core.errors import Refusal
from core.jobs import jobs, tasks
from core.jobs.models import Part
from games.models import Bet
from tests.rig.installation import Installation
from tests.rig.races import at_once
from tests.rig.servers import wait_for

pytestmark = pytest.mark.drill


def test_a_history_replays_on_workers_as_it_does_alone_though_one_never_gives_its_part_back(
    transactional_db, casino, command, tmp_path, monkeypatch
):
    for name in ("anna", "boris", "carla"):
        player = casino.seat(name)
        for _ in range(3):
            assert player.bet(cards="A 9 T 8").ok["round"]["status"] == "settled"
    assert player.bet(cards="T 9 6").ok["round"]["status"] == "playing"
    Bet.objects.filter(pk=Bet.objects.earliest("pk").pk).update(returned=1)
    monkeypatch.setattr(replay_jobs, "ROUNDS_IN_A_PART", 2)
    monkeypatch.setattr(tasks, "LEASE", timedelta(seconds=1))

    with Installation(tmp_path, "tests") as installation:

        def lose_a_part_and_start_a_worker():
            wait_for(lambda: tasks.claim_part(timezone.now()), what="a part")
            installation.share_broker()
            installation.start(COMMANDS["worker"])

        (code, result), _ = at_once(lambda: command("replay", "--all", "--workers"), lose_a_part_and_start_a_worker)
        with pytest.raises(Refusal, match="failed with TypeError"):
            list(jobs.run_job(replay_part, [{}]))

    assert (code, result["rounds"], result["skipped_open"], result["failed"]) == (1, 9, 1, 1)
    assert casino.operator.alerts.get().key == f"replay-{result['failures'][0]['round']}"
    assert (code, result) == command("replay", "--all")
    assert not Part.objects.exists()


def test_with_no_worker_the_command_says_so(db, command, monkeypatch):
    monkeypatch.setattr(jobs, "MAX_WAIT_SECONDS", 0.2)
    with pytest.raises(CommandError, match="No worker took the work"):
        command("replay", "--all", "--workers")
    assert not Part.objects.exists()
