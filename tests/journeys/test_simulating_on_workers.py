import pytest

from config.processes import COMMANDS
from tests.rig.installation import Installation

pytestmark = [pytest.mark.drill, pytest.mark.postgresql]  # `test_replaying_on_workers` tries both brokers


def test_a_seed_gives_on_a_worker_what_it_gives_here(transactional_db, command, tmp_path):
    arguments = ("simulate", "--rules=live-shared", "--seats=1", "--rounds=1000007", "--seed=1e30", "--bet-spread=50")
    with Installation(tmp_path, "tests") as installation:
        installation.start(COMMANDS["worker"])
        _, here = command(*arguments)
        assert installation.json(*arguments, "--workers") == here
    assert here["rounds"] == 1_000_007
