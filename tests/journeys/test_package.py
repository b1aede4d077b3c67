"""Cutcard installed by pip, and used outside the checkout."""

import json
import re
import subprocess
import sys
import sysconfig
import tomllib
import venv
from contextlib import suppress
from importlib.metadata import distribution

import httpx
import pytest
from django.utils import timezone
from packaging.requirements import Requirement

from audit.log.keys import public_keys
from audit.log.sealing import seal
from tests.audit.verifier.freeze import FROZEN
from tests.rig.installation import ROOT, Installation
from tests.rig.servers import need

pytestmark = [pytest.mark.drill, pytest.mark.postgresql]  # it runs on SQLite of its own, so once is enough


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(folder, source):
    """Into a new environment that borrows this one's dependencies. Returns its folder of programs."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    run(folder / "bin/python", "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-index", source)
    return folder / "bin"


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_an_installed_cutcard_serves_plays_replays_and_verifies_a_hand(tmp_path, kind):
    if kind == "wheel":
        run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path, cwd=ROOT)
        (source,) = tmp_path.glob("*.whl")
    else:
        source = f"git+{ROOT.as_uri()}@{run(need('git'), 'rev-parse', 'HEAD', cwd=ROOT).strip()}"
    programs = install(tmp_path / "venv", source)

    with Installation(tmp_path, "sqlite") as site:

        def installed(program, *arguments):
            return run(programs / program, *arguments, cwd=tmp_path, env=site.env)

        key = json.loads(installed("cutcard", "demo", "--rounds", 2, "--json"))["operator_key"]
        site.serve(["sh", "-c", 'cd "$0" && exec "$1" run', tmp_path, programs / "cutcard"])
        anna = site.client(key).seat("anna", language="lv")
        with httpx.Client(base_url=site.url, trust_env=False, follow_redirects=True, timeout=60) as web:
            for address in (anna.launch_url, "/", "/admin/login/", "/v1/docs"):
                files = re.findall(r'"(/static/[^"]+)"', web.get(address).raise_for_status().text)
                assert {web.get(file).status_code for file in files} == {200}
        assert anna.bet(100).ok
        round_id = anna.finish()["round"]["id"]

        assert json.loads(installed("cutcard", "replay", round_id, "--json"))["ok"]
        installed("cutcard", "export_evidence", round_id, "--out", "hand.json")
        public_key = installed("cutcard", "audit_key").strip()
        assert json.loads(installed("cutcard-verify", "hand.json", "--key", public_key, "--json"))["ok"]
        assert json.loads(installed("cutcard-witness", site.url, "--key", public_key, "--state", "seen", "--json"))[
            "ok"
        ]


def link_with_its_needs(requirement, packages):
    """Makes a distribution of this environment, and those that it needs, available in another."""
    if requirement.marker and not requirement.marker.evaluate({"extra": ""}):
        return
    found = distribution(requirement.name)
    for name in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
        with suppress(FileExistsError):
            (packages / name).symlink_to(found.locate_file(name))
    for needed in found.requires or ():
        link_with_its_needs(Requirement(needed), packages)


def test_the_verifier_alone_checks_evidence_and_witnesses_a_log(tmp_path, web, casino):
    server, verifier = (
        tomllib.loads((ROOT / name / "pyproject.toml").read_text())["project"] for name in (".", "verifier")
    )
    assert (verifier["version"], set(verifier["dependencies"]) - set(server["dependencies"])) == (
        server["version"],
        set(),
    )
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path, cwd=ROOT / "verifier")
    venv.create(folder := tmp_path / "venv", symlinks=True)
    programs, (packages,), (wheel,) = folder / "bin", folder.glob("lib/*/site-packages"), tmp_path.glob("*.whl")
    run(sys.executable, "-m", "pip", "--python", programs / "python", "install", "--no-deps", "--no-index", wheel)
    for requirement in verifier["dependencies"]:
        link_with_its_needs(Requirement(requirement), packages)
    assert not {"django", "numba", "numpy", "scipy"} & {each.name for each in packages.iterdir()}

    for name in ("split.json", "archive.zip"):
        assert "GOOD" in run(programs / "cutcard-verify", FROZEN / name, "--key", FROZEN / "key.txt", cwd=tmp_path)
    seal(now=timezone.now())
    seen = run(programs / "cutcard-witness", web, "--key", public_keys()[0], "--state", "seen", "--json", cwd=tmp_path)
    assert json.loads(seen)["ok"]
