"""A real worker and beat, on Redis or on the embedded broker, with no request to help them."""

from config.processes import COMMANDS
from core.events.models import Event, Unsequenced
from games.models import Decision, Round
from tests.rig.installation import Installation
from tests.rig.servers import wait_for


def test_the_worker_closes_an_idle_session_runs_a_shared_tables_clocks_and_sequences_events(
    transactional_db, casino, anna, settings, tmp_path
):
    casino.add_table("quick", "acite", kind="shared", betting_seconds=1, decision_seconds=1)
    silent, _watcher = casino.seat("boris", "quick"), casino.seat("carla", "quick")
    settings.IDLE_SECONDS = 1
    anna.bet(100, cards="T 9 T T")
    settings.IDLE_SECONDS = 1200
    silent.bet(100, cards="T 9 T T")

    with Installation(tmp_path, "tests") as installation:
        installation.start(COMMANDS["worker"])
        installation.start(COMMANDS["beat"])
        wait_for(lambda: Round.objects.filter(status="settled").count() == 2, seconds=120, what="both rounds")
        wait_for(lambda: not Unsequenced.objects.exists(), what="the sequencer")

    made = Decision.objects.values_list("bet__player__external_id", "action", "made_by")
    assert set(made) == {("anna", "stand", "reaper"), ("boris", "stand", "timeout")}
    assert (casino.balance("anna"), casino.balance("boris")) == (10_100, 10_100)
    assert Event.objects.get(kind="session.closed").actor == "reaper"
    answer = anna.get("/v1/play/table")
    assert answer.refusal == (401, "session_expired")
    assert "without a bet or a decision" in answer.body["detail"]
