from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from games.tables.changes import change_settings
from operators.origins import set_origins
from tests.rig.casino import by_test
from tests.rig.page import Tab

FRAMING_PAGE = """<!doctype html><link rel="icon" href="data:,">
<script>heard = []; onmessage = (event) => heard.push(event.data)</script>
<iframe src="{}" width="900" height="600"
  sandbox="allow-scripts allow-same-origin allow-top-navigation-by-user-activation allow-popups"></iframe>"""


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
    """Every tab must end with an empty console, so a test that expects an error allows it."""
    tabs = []

    def open_one(screen="phone", **options):
        tabs.append(Tab(browser, screen, **{"reduced_motion": "reduce"} | options))
        return tabs[-1]

    yield open_one
    for tab in tabs:
        tab.context.close()
    assert [error for tab in tabs for error in tab.unexpected_errors()] == []


@pytest.fixture
def site(tmp_path):
    """Serves the test's folder as `localhost`, which to a browser is another site than the table's 127.0.0.1."""
    (tmp_path / "lobby.html").write_text('<!doctype html><link rel="icon" href="data:,"><h1>The casino</h1>')
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://localhost:{server.server_port}"
        server.shutdown()


@pytest.fixture
def in_frame(casino, open_tab, site, tmp_path):
    """Opens a player's table in a frame on the operator's site, which keeps the messages that it has `heard`."""
    set_origins(operator=casino.operator, origins=[site, "https://other.example"], **by_test())

    def open_one(player):
        (tmp_path / "index.html").write_text(FRAMING_PAGE.format(player.launch_url))
        tab = open_tab("desktop")
        tab.player, tab.table = player, tab.page.frame_locator("iframe")
        tab.page.goto(site)
        tab.reaches("betting")
        return tab

    return open_one
