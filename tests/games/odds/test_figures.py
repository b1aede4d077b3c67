from dataclasses import asdict

import pytest

from games.engine.schema import parse_rules
from games.maths.exact.analysis import analyse
from games.maths.figures import ASSUMPTIONS
from games.tables.changes import change_rules
from tests.rig.casino import by_test

SIX_TO_FIVE = parse_rules({"preset": "european", "blackjack_pays": "6:5"})


def test_the_lobby_and_the_table_view_give_the_computed_rtp_and_not_the_declared_one(casino, anna):
    expected = {"initial_bet": 99.6023, "total_wagered": 99.6429, "even_money_gain": 0, "assumptions": ASSUMPTIONS}
    lobby = {table["slug"]: table["rtp"] for table in casino.get("/v1/operator/tables").ok["results"]}
    assert lobby["european"] == anna.view()["table"]["rtp"] == expected
    assert lobby["acite"]["initial_bet"] == 99.6157


def test_each_version_keeps_its_own_figures(casino, anna):
    change_rules(table=casino.table(), rules=SIX_TO_FIVE, **by_test())
    first, second = casino.table().rule_versions.order_by("number")
    assert first.figures["rtp"] == pytest.approx(99.6023, abs=1e-4)
    assert second.figures == pytest.approx(asdict(analyse(SIX_TO_FIVE)))
    natural_against_ace, no_ten_below = 2 * 32 / 416 * 128 / 415 * 31 / 414, 1 - 127 / 413
    shown = anna.view()["table"]["rtp"]
    assert shown["initial_bet"] == round(second.figures["rtp"], 4) < 98.3
    assert shown["even_money_gain"] == round(100 * natural_against_ace * (1 - 1.2 * no_ten_below), 4)
