import pytest
from django.utils import timezone

from games.models import Bet
from tests.rig.clients import InProcess, PlayerClient


def open_for_fun(casino, table="european", **more):
    return casino.call("POST", "/v1/operator/sessions", {"fun": True, "currency": "EUR", "table": table} | more)


def visitor(casino, table="european"):
    return PlayerClient(None, open_for_fun(casino, table).ok, InProcess())


def test_fun_money_plays_in_production_with_no_wallet_call_and_is_in_no_history_or_report(marina, settings):
    settings.PRODUCTION = True
    player = visitor(marina)
    assert player.view()["session"]["fun"] is True
    assert player.bet(200, cards="T 7 T T").ok
    assert player.finish()["balance"] == 100_000 + 200
    marina.deliver()
    assert not marina.sandbox.requests
    assert len(player.get("/v1/play/rounds").ok["results"]) == 1
    today = timezone.now().date()
    for route in ("rounds", "transactions"):
        assert marina.get(f"/v1/operator/{route}").ok["results"] == []
    report = marina.get(f"/v1/operator/reports/performance?from={today}&to={today}").ok
    assert not any(row["rounds"] for row in report["results"])


def test_fun_money_takes_no_seat_at_a_shared_table(casino):
    casino.add_table("pit", {"preset": "european", "seats": 3}, kind="shared")
    anna = casino.seat("anna", "pit")
    assert anna.view()["session"]["fun"] is False
    assert visitor(casino, "pit").bet().ok["round"]["status"] != "betting"
    [pit] = [table for table in casino.get("/v1/operator/tables").ok["results"] if table["slug"] == "pit"]
    assert pit["free_seats"] == [1, 2, 3]
    assert anna.bet().ok
    assert Bet.objects.values("round__instance").distinct().count() == 2


@pytest.mark.parametrize("more", [{"player_id": "anna"}, {"fun": False}])
def test_a_session_is_for_a_player_or_for_fun(casino, anna, more):
    assert open_for_fun(casino, **more).refusal == (400, "invalid_request")
