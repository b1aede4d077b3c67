from games.admin.rules_form import form_values
from games.engine.rules import PRESETS
from games.tables.config import config_of
from operators.admin.display import url_of


def rules(preset="european", **changes):
    """As a browser sends the form: a box that is not ticked is left out."""
    values = form_values(PRESETS[preset].as_json()) | {"reason": "Margin"} | changes
    return {key: value for key, value in values.items() if value is not None and value is not False}


def test_a_rule_change_shows_its_rtp_and_starts_with_the_round_after_its_approval(casino, anna, manager, approve):
    preview = manager.press(casino.table(), "change-rules", **rules(blackjack_pays="6:5"))
    assert "Blackjack pays 3 to 2 6 to 5" in preview
    assert "RTP of the initial bet 99.602% 98.244% (-1.358 points)" in preview
    manager.confirm(casino.table(), "change-rules", **rules(blackjack_pays="6:5"))
    assert anna.bet(cards="T 9 6 8").ok["table"]["rules"]["blackjack_pays"] == "3:2"
    approve()
    assert anna.view()["table"]["rules"]["blackjack_pays"] == "3:2"
    assert anna.finish()["table"]["rules"]["blackjack_pays"] == "6:5"


def test_the_form_starts_from_a_preset_and_its_grid_is_the_chart(casino, manager, approve):
    form = manager.get(url_of(casino.table(), "change-rules") + "?preset=live-shared").context["form"]
    assert [up for _, up, ticked in dict(form.chart_rows())["4s"] if ticked] == ["5", "6"]
    manager.confirm(casino.table(), "change-rules", **rules("live-shared", chart=["AT", "A2", "88"]))
    approve()
    assert config_of(casino.table()).rules.forced_split.chart == (("A", "2T"), ("8", "8"))


BAD_RULES = [
    ({}, "the rules that the table has now"),
    ({"reshuffle": "cut_card"}, "Say how much of the shoe"),
    ({"shared_seats": True}, "splits must be forced"),
    ({"decks": 1, "seats": 7}, "more cards than the shoe holds"),
    ({"decks": 9}, "less than or equal to 8"),
    ({"forced_split": True, "fold_refund_percent": None}, "Forced splits need this"),
]


def test_rules_that_cannot_be_played_are_refused_in_plain_words(casino, manager):
    for changes, fault in BAD_RULES:
        assert fault in manager.press(casino.table(), "change-rules", **rules(**changes))


def test_rules_are_refused_where_a_players_own_limits_would_need_rounding(casino, anna, manager):
    own = {"currency": "EUR", "min_bet": "1.02", "max_bet": "5", "player": "anna", "reason": "Asked"}
    manager.confirm(casino.table(), "change-limits", **own)
    assert "Change the limits of €1.02 to €5.00 first" in manager.press(
        casino.table(), "change-rules", **rules(blackjack_pays="6:5")
    )
