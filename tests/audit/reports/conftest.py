from datetime import datetime
from urllib.parse import urlencode

import pytest
import time_machine

from tests.rig.casino import Casino


@pytest.fixture
def at():
    """Stops the clock. `at("2026-03-29 01:30+01:00")` sets it."""
    with time_machine.travel(datetime.fromisoformat("2026-03-01 12:00Z"), tick=False) as clock:
        yield lambda moment: clock.move_to(datetime.fromisoformat(moment))


@pytest.fixture
def casino(db, at):
    """In Rome, where the clocks go forward on 29 March 2026 and back on 25 October."""
    return Casino("Lido", time_zone="Europe/Rome")


@pytest.fixture
def report(casino):
    """A report's rows, by the API."""

    def rows(name="performance", first="2026-01-01", last="2026-12-31", **filters):
        query = urlencode({"from": first, "to": last, "limit": 500} | filters)
        return casino.get(f"/v1/operator/reports/{name}?{query}").ok["results"]

    return rows
