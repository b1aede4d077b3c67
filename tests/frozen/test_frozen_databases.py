"""What each release stored, this version must open whole."""

import json
import lzma

import pytest

from tests.frozen.freeze import FROZEN, SETTINGS, inside, restore
from tests.rig.evidence import verify
from tests.rig.installation import Installation

pytestmark = pytest.mark.drill

RELEASES = sorted(path.parent.name for path in FROZEN.glob("*/sqlite.xz"))


def test_a_release_is_frozen():
    assert "1.0.0" in RELEASES


@pytest.mark.parametrize("vendor", ["sqlite", pytest.param("postgresql", marks=pytest.mark.postgresql)])
@pytest.mark.parametrize("release", RELEASES)
def test_it_migrates_replays_and_its_open_hand_is_played_on(tmp_path, release, vendor):
    facts, bundle = json.loads((FROZEN / release / f"{vendor}.json").read_text()), tmp_path / "bundle.json"
    with Installation(tmp_path, vendor, **SETTINGS) as site:
        restore(site, lzma.decompress((FROZEN / release / f"{vendor}.xz").read_bytes()))
        found = inside(site, "reopen", facts, str(bundle))

    assert facts["rows"].items() <= found["rows"].items()
    assert (found["replay"]["rounds"], found["replay"]["skipped_open"], found["audit"]["ok"]) == (40, 1, True)
    assert (found["view"]["round"]["id"], found["balance"]) == (facts["open_round"], 11_000)
    assert found["view"]["protection"]["most_stake"] == 6000
    assert (found["replay_after"]["rounds"], found["replay_after"]["ok"]) == (41, True)
    assert verify(bundle, key=facts["audit_key"])[0] == 0
