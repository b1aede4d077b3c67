"""A click's time is its arrival at the web process, whatever it then waits for."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event, Semaphore

import pytest
from django.core.signals import request_started
from django.utils import timezone

from games.models import RefusedDecision
from games.play.timers import act_on_all_deadlines
from tests.rig.casino import Casino
from tests.rig.clients import OverHttp


@contextmanager
def waiting_for_a_thread(request):
    """The request has reached the web process, and Django has not begun on it."""
    reached, released = Semaphore(0), Event()

    def hold(**_):
        reached.release()
        released.wait(60)

    request_started.connect(hold)
    with ThreadPoolExecutor(1) as pool:
        response = pool.submit(request)
        reached.acquire(timeout=60)
        request_started.disconnect(hold)
        yield response
        released.set()


@pytest.mark.parametrize("worker_is_first", [False, True])
def test_a_timely_click_that_waits_past_the_deadline_is_never_called_late(web, wait, command, worker_is_first):
    casino = Casino("Lido")
    casino.wire = OverHttp(web)
    anna = casino.seat("anna", "acite")
    [bet] = anna.own_bets(view := anna.bet(cards="T 9 T").ok)
    wait(view["table"]["decision_seconds"] - 1)
    clicked_at = timezone.now()
    with waiting_for_a_thread(lambda: anna.decide("surrender", bet)) as response:
        wait(3)
        if worker_is_first:
            act_on_all_deadlines(clock=timezone.now)
    if worker_is_first:
        assert response.result().refusal == (409, "server_too_slow")
        assert RefusedDecision.objects.get().arrived_at == clicked_at
    else:
        assert response.result().ok["round"]["bets"][0]["returned"] == 50
    assert command("replay", "--all")[1]["ok"]


def test_a_timely_bet_and_take_back_that_wait_past_the_betting_window_are_honoured(web, wait, command):
    casino = Casino("Lido")
    casino.wire = OverHttp(web)
    anna, bob, _watcher = (casino.seat(name, "acite") for name in ("anna", "bob", "cleo"))
    placed = []
    for click in (lambda: bob.bet(seat=2), lambda: anna.call("DELETE", f"/v1/play/bets/{placed[-1]['id']}")):
        placed.extend(anna.own_bets(view := anna.bet().ok))
        wait(view["table"]["betting_seconds"] - 1)
        with waiting_for_a_thread(click) as response:
            wait(3)
        assert response.result().ok
        while anna.view()["round"]["ended_at"] is None:
            wait(20)
    report = command("replay", "--all")[1]
    assert (report["rounds"], report["failures"]) == (2, [])
