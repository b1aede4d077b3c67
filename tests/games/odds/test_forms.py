from games.admin.rules_form import form_values
from games.engine.rules import PRESETS
from operators.admin.display import url_of
from operators.approvals.models import Approval
from tests.rig.office import words_of


def test_the_manager_sees_a_counters_edge_before_confirming_limits(casino, staff, work):
    manager, table = staff("manager"), casino.table("acite")
    limits = {"currency": "EUR", "min_bet": "5", "max_bet": "50", "reason": "Quiet hours"}
    assert "Not known yet" in manager.press(table, "change-limits", **limits)
    work()
    assert "At €5.00 to €50.00 a card counter has the edge: +1." in manager.press(table, "change-limits", **limits)


def test_the_edge_arriving_does_not_undo_a_review_of_rules(casino, staff, work):
    manager, table = staff("manager"), casino.table()
    rules = {key: value for key, value in form_values(PRESETS["acite"].as_json()).items() if value} | {
        "reason": "Faster"
    }
    waiting = manager.post(url_of(table, "change-rules"), rules)
    assert "Not known yet" in words_of(waiting)
    work()
    assert "At €1.00 to €500.00 a card counter has the edge" in manager.press(table, "change-rules", **rules)
    manager.press(table, "change-rules", **rules, confirm=waiting.context["form"].shown_digest)
    assert Approval.objects.get().payload["rules"] == PRESETS["acite"].as_json()
