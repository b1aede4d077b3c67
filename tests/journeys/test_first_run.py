"""A newcomer follows the README."""

import json
import os
import re
import signal
import subprocess
import sys

import httpx
import pytest

from tests.rig.installation import ROOT, Installation
from tests.rig.servers import is_listening, need, wait_for


@pytest.fixture
def clone(tmp_path):
    """A folder like a clone after `make install`, with this Python as its `.venv`."""
    folder = tmp_path / "clone"
    folder.mkdir()
    for name in ("Makefile", "manage.py"):
        (folder / name).symlink_to(ROOT / name)
    (folder / ".venv").symlink_to(sys.prefix)
    return folder


def is_gone(group):
    try:
        os.killpg(group, 0)
    except ProcessLookupError:
        return True
    return False


@pytest.mark.drill
def test_make_run_serves_the_demo_and_the_readmes_lines_play_a_hand(installation, clone):
    need("curl")
    embedded = "DATABASE_URL" not in installation.env
    if not embedded:
        installation.command("demo", "--rounds", 10)  # `run` then leaves it as it is
    make = installation.serve([need("make"), "-C", clone, "--old-file=.venv/installed", "run"])
    wait_for(lambda: "password" in installation.log, what="the greeting")
    assert f"{installation.url}/admin/" in installation.log
    assert httpx.get(f"{installation.url}/readyz", trust_env=False).json() == {"status": "ok"}

    lines = re.search(r"## Play a hand with curl.*?```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    shell = subprocess.run(["bash", "-euc", lines], cwd=clone, env=installation.env, capture_output=True, text=True)
    assert (shell.returncode, shell.stderr) == (0, "")
    _, deposit, round = map(json.loads, shell.stdout.splitlines()[:3])
    assert (deposit["balance"], round["status"], round["bets"][0]["staked"]) == (10_000, "settled", 200)
    assert round["shoes"][0]["server_seed"]
    assert installation.json("replay", "--all")["rounds"] > (300 if embedded else 10)

    if embedded:
        os.killpg(make.pid, signal.SIGINT)  # Ctrl-C
    else:
        make.terminate()
    make.wait(60)
    wait_for(lambda: is_gone(make.pid), what="every process to stop")
    assert not is_listening(installation.port)
    assert "Traceback" not in installation.log


def test_a_port_in_use_is_named(tmp_path, web):
    with Installation(tmp_path, "sqlite", PORT=web.rpartition(":")[2]) as installation:
        assert "PORT: something already listens" in installation.command("run", exits=2).stderr
