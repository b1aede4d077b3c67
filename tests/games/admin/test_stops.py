import pytest

from games.models import Table
from games.stops.models import Stop
from operators.admin.display import list_url


@pytest.mark.parametrize(("target", "others_play"), [("operator", False), ("table", True), ("player", True)])
def test_a_stop_is_immediate_and_the_open_round_finishes(casino, anna, manager, target, others_play):
    ben = casino.seat("ben", "acite")
    rows = {
        "operator": casino.operator,
        "table": casino.table(),
        "player": casino.operator.players.get(external_id="anna"),
    }
    assert anna.bet(cards="T 9 6 8").ok
    assert "stopped by Mara Vella" in manager.press(rows[target], "stop", reason="Looking into it")
    assert anna.finish()["round"]["status"] == "settled"
    assert anna.bet().status >= 400
    assert (ben.bet().status == 200) == others_play
    lobby = {table["slug"]: table["stopped"] for table in casino.get("/v1/operator/tables").ok["results"]}
    assert (lobby["european"], lobby["acite"]) == (target != "player", target == "operator")
    assert ("Stopped" in manager.read(list_url(Table))) == (target != "player")
    manager.press(Stop.objects.get(), "resume", reason="All is well")
    assert anna.bet().ok
