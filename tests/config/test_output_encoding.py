"""Commands write to whatever stream they are given: a Windows pipe, or a terminal in an old locale."""

import subprocess
import sys

import pytest

from tests.rig.installation import ROOT, Installation

STAFF = ("--manager", "m@example.com", "--compliance", "c@example.com")


@pytest.mark.parametrize(("encoding", "euro"), [("ascii", r"\u20ac"), ("cp1252", "€")])
def test_setup_shows_its_key_and_escapes_what_the_stream_cannot_hold(transactional_db, tmp_path, encoding, euro):
    with Installation(tmp_path, "tests", PYTHONIOENCODING=encoding) as site:
        command = site.manage("setup", "--name", "Acīte", "--tables", "european", *STAFF)
        done = subprocess.run(command, env=site.env, capture_output=True, encoding=encoding)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith(r"Ac\u012bte is set up") and f"{euro}500.00" in done.stdout and "ck_" in done.stdout


def test_a_command_that_loads_no_app_escapes_too(tmp_path):
    out = tmp_path / "ī.bin"
    with Installation(tmp_path, "sqlite", PYTHONIOENCODING="ascii") as site:
        assert r"\u012b.bin" in site.command("export_random", "bytes", "--count", 1, "--out", out).stdout


@pytest.mark.parametrize("program", ["audit.verifier", "audit.witness"])
def test_the_help_of_the_verifier_and_the_witness_prints_in_ascii(program):
    command = [sys.executable, "-m", program, "--help"]
    done = subprocess.run(command, cwd=ROOT, env={"PYTHONIOENCODING": "ascii"}, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
