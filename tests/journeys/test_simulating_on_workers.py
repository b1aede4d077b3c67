import pytest

from config.processes import COMMANDS
from games.odds import spreading
from tests.rig.installation import Installation

pytestmark = pytest.mark.postgresql  # `test_spreading` tries both brokers


def test_a_seed_gives_on_a_worker_what_it_gives_here(transactional_db, command, tmp_path, monkeypatch):
    monkeypatch.setattr(spreading, "LEAST_PARTS", 2)  # so that parts hold several chunks, and the last is short
    arguments = ("simulate", "--rules=live-shared", "--seats=1", "--rounds=2000007", "--seed=1e30", "--bet-spread=50")
    with Installation(tmp_path, "tests") as installation:
        installation.share_broker()
        installation.start(COMMANDS["worker"])
        here = command(*arguments)
        assert command(*arguments, "--workers") == here
    assert here[1]["rounds"] == 2_000_007
