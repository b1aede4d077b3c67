"""The stream of table views, from the real web server."""

import json
import threading
from contextlib import ExitStack, contextmanager

import httpx

from core.events.models import Event
from games.models import Connection
from games.tables.changes import change_limits
from tests.rig.casino import by_test
from tests.rig.servers import wait_for


@contextmanager
def listening(web, player):
    """Yields a function that reads events until one passes a test, and returns it."""
    headers = {"Authorization": f"Bearer {player.secret}", "User-Agent": "Phone/1"}
    options = {"headers": headers, "timeout": 60, "trust_env": False, "verify": False}
    with httpx.stream("GET", f"{web}/v1/play/stream", **options) as response:
        assert (response.status_code, response.headers["Content-Type"]) == (200, "text/event-stream")
        assert "x-cutcard-stream" not in response.headers
        lines = response.iter_lines()

        def until(test, event="view"):
            for _, line in zip(range(60), lines, strict=False):
                if line == f"event: {event}" and test(data := json.loads(next(lines).removeprefix("data: "))):
                    return data
            raise AssertionError(f"no such {event} came")

        yield until


def test_a_viewer_is_pushed_bets_cards_money_and_limits_as_they_change(web, casino, wait):
    anna, boris = casino.seat("anna", "acite"), casino.seat("boris", "acite")
    with listening(web, boris) as until:
        assert until(bool)["round"] is None
        anna.bet(100, cards="T T 9 T T .")
        assert until(lambda view: view["round"])["round"]["status"] == "betting"
        boris.bet(100, seat=2)
        anna.decide("stand")
        assert until(lambda view: view["round"]["bets"][-1].get("actions")) == boris.view()
        casino.deposit("boris", 5)
        assert until(lambda view: view["balance"] != 9900)["balance"] == 9905
        change_limits(table=casino.table("acite"), currency="EUR", min_bet=200, max_bet=400, **by_test())
        assert until(lambda view: view["table"]["min_bet"] != 100)["table"]["max_bet"] == 400
        boris.call("DELETE", "/v1/play/session")
        assert until(bool, "closed")["code"] == "session_closed"
    wait_for(lambda: Connection.objects.get().disconnected_at)


def test_viewers_cost_no_thread_and_each_connect_and_disconnect_is_recorded(web, casino, wait, settings):
    players = [casino.seat(f"p{number}", "live-shared") for number in range(40)]
    threads = threading.active_count()
    with ExitStack() as open_streams:
        streams = [open_streams.enter_context(listening(web, player)) for player in players]
        players[0].bet(100, seat=3)
        assert {until(lambda view: view["round"])["round"]["seats"][0]["seat"] for until in streams} == {3}
        assert threading.active_count() <= threads + settings.WEB_THREADS + 2  # the pool, the hub's and a timer
    wait_for(lambda: Event.objects.filter(kind="session.disconnected").count() == 40)
    assert Connection.objects.filter(device="Phone/1", disconnected_at__isnull=False).count() == 40
    assert Event.objects.filter(kind="session.connected").count() == 40


def test_a_chunked_body_is_read_and_bounded(web, casino, anna):
    def deposit(*chunks):
        headers = {
            "Authorization": f"Bearer {casino.secret}",
            "Content-Type": "application/json",
            "Idempotency-Key": "k",
        }
        address = f"{web}/v1/operator/players/anna/deposits"
        return httpx.post(address, content=iter(chunks), headers=headers, trust_env=False).json()

    assert deposit(*[b" " * 1000] * 70)["code"] == "body_too_large"
    assert deposit(b'{"amount": 5, ', b'"currency": "EUR"}')["balance"] == 10_005
