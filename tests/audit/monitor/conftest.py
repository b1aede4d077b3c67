from datetime import datetime

import pytest
import time_machine

from tests.rig.casino import Casino


@pytest.fixture
def at():
    """Stops the clock. `at("2026-03-02 01:30+01:00")` sets it."""
    with time_machine.travel(datetime.fromisoformat("2026-03-01 12:00Z"), tick=False) as clock:
        yield lambda moment: clock.move_to(datetime.fromisoformat(moment))


@pytest.fixture
def casino(db, at):
    return Casino("Lido", currencies=["EUR", "JPY"], time_zone="Europe/Rome")


@pytest.fixture
def monitor(casino):
    path = "/v1/operator/reports/rtp-monitor?from=2026-01-01&to=2026-12-31"
    return lambda filters="": casino.get(f"{path}{filters}").ok["results"]
