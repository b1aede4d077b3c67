import pytest

from games.tables.changes import change_settings
from tests.rig.casino import by_test
from tests.rig.page import Tab


@pytest.fixture
def casino(web, casino):
    """With clocks that no slow machine can outlast. A test that wants one to run out moves time itself."""
    for slug in ("acite", "live-shared"):
        change_settings(
            table=casino.table(slug), settings={"betting_seconds": 600, "decision_seconds": 600}, **by_test()
        )
    return casino


@pytest.fixture
def open_tab(web, browser):
    """Every tab must end with an empty console, so a test that expects an error clears it."""
    tabs = []

    def open_one(screen="phone", **options):
        tabs.append(Tab(browser, screen, **{"reduced_motion": "reduce"} | options))
        return tabs[-1]

    yield open_one
    for tab in tabs:
        tab.context.close()
    assert [error for tab in tabs for error in tab.errors] == []
