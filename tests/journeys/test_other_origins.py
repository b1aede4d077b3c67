"""An operator's own site in Chromium. `page/test_casino.py` plays a whole round in a frame."""

from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from games.models import Bet
from tests.rig.page import Tab
from tests.rig.servers import wait_for

pytestmark = [pytest.mark.drill, pytest.mark.postgresql]  # origins are the same on both databases

OWN_CLIENT = """async ([server, token]) => {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json", "Idempotency-Key": "one" };
  const bet = (amount) =>
    fetch(`${server}/v1/play/bets`, { method: "POST", headers, body: JSON.stringify({ bets: [{ seat: 1, amount }] }) });
  try {
    const first = await bet(100), again = await bet(100), other = await bet(200);
    const stream = (await fetch(`${server}/v1/play/stream`, { headers })).body.pipeThrough(new TextDecoderStream());
    await fetch(`${server}/v1/play/session`, { method: "DELETE", headers });
    let pushed = "";
    for await (const text of stream) pushed += text;
    const replayed = again.headers.get("Idempotent-Replayed");
    return [first.status, replayed, (await other.json()).code, pushed.includes("event: closed")];
  } catch (error) {
    return error.name;
  }
}"""


@contextmanager
def site(folder):
    (folder / "index.html").write_text("<!doctype html><title>A casino</title><iframe></iframe>")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://localhost:{server.server_port}"
        server.shutdown()


def test_only_the_operator_s_own_site_frames_the_page_and_calls_the_api(web, browser, casino, rival, anna, tmp_path):
    def frame(player):
        tab.find("iframe").evaluate("(frame, url) => { frame.src = url }", player.launch_url)
        return tab.page.frame_locator("iframe").locator("#balance")

    tab = Tab(browser)
    with site(tmp_path) as ours, site(tmp_path) as theirs, tab.context:
        for operator, origin in ((casino, ours), (rival, theirs)):
            assert operator.call("PUT", "/v1/operator/origins", {"origins": [origin]}).ok

        tab.page.goto(theirs)
        assert tab.page.evaluate(OWN_CLIENT, [web, anna.secret]) == "TypeError"
        assert not Bet.objects.exists()
        balance = frame(casino.open_session("anna"))
        wait_for(lambda: tab.page.title() and any("frame-ancestors" in error for error in tab.errors))
        expect(balance).to_have_count(0)

        tab.page.goto(ours)
        assert tab.page.evaluate(OWN_CLIENT, [web, anna.secret]) == [200, "true", "idempotency_key_reused", True]
        expect(frame(casino.seat("boris"))).to_have_text("€100.00")
