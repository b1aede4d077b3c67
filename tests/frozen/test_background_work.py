"""The queued work, leases and positions that release 1.0.0 stored carry over."""

import json
import lzma

import pytest

from tests.frozen.freeze import FROZEN, SETTINGS, restore
from tests.rig.installation import Installation

UPGRADE = "import json; from tests.frozen.background_work import upgrade; print(json.dumps(upgrade()))"


@pytest.mark.drill
@pytest.mark.parametrize("vendor", ["sqlite", pytest.param("postgresql", marks=pytest.mark.postgresql)])
def test_waiting_work_is_due_leases_hold_and_followers_go_on_where_they_stopped(tmp_path, vendor):
    with Installation(tmp_path, vendor, **SETTINGS) as site:
        restore(site, lzma.decompress((FROZEN / "1.0.0" / f"{vendor}.xz").read_bytes()))
        found = json.loads(site.command("shell", "--no-imports", "-c", UPGRADE).stdout)
    assert found["claimed"] == [[1, 1]] * 6
    assert found["exports"] == [["ready", 2], ["ready", 3]]
    assert (found["messages"], found["graded"], found["summarised_again"], found["full_check"]) == ([3, 3], 3, 0, 123)
