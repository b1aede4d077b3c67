"""Rounds whose money lives in the operator's wallet, or is bound by a player's limit."""

from audit.log.keys import public_keys
from audit.verifier.bundle import verify_bundle
from audit.verifier.report import step_text
from tests.rig import scenes
from tests.rig.evidence import bundle_of
from tests.rig.protection import ELEVEN, set_limit


def story_of(player, command):
    found = verify_bundle(bundle_of(scenes.scene_of(player)), public_keys())
    assert found.ok, found.difference
    assert command("replay", "--all")[1]["failures"] == [] and command("verify_audit")[1]["failure"] is None
    return found.story


def test_a_seamless_round_verifies_with_a_failed_debit_and_a_balance_that_moves_elsewhere(marina, wait, command):
    scene = scenes.seamless(marina)
    assert scene.round.bets.get().staked == 400
    found = verify_bundle(bundle_of(scene), public_keys())
    assert found.ok, found.difference
    assert {"debit.rolled_back", "decision.refused", "money.adjustment"} <= {step.kind for step in found.story.steps}
    assert command("replay", "--all")[1]["failures"] == [] and command("verify_audit")[1]["failure"] is None


def test_a_double_paid_with_money_that_the_server_had_not_heard_of_verifies(marina, command):
    player = marina.seat("anna")
    marina.gift("anna", 200 - marina.funds("anna"))
    assert player.bet(200, cards=ELEVEN).ok
    marina.gift("anna", 200)
    assert player.decide("double").ok
    assert [(step.action, step.withheld) for step in story_of(player, command).steps if step.action] == [("double", ())]


def test_the_story_tells_a_limit_from_a_want_of_funds(casino, anna, command):
    assert set_limit(casino, "anna", "stake", 500).ok
    assert anna.bet(100, cards=ELEVEN).ok and anna.decide("double").ok
    assert anna.bet(150, cards=ELEVEN).ok and anna.decide("double").ok  # exactly up to the limit
    assert [step.withheld for step in story_of(anna, command).steps if step.action] == [()]

    bo = casino.seat("bo")
    assert set_limit(casino, "bo", "stake", 100).ok
    assert bo.bet(100, cards=ELEVEN).ok and bo.decide("stand").ok
    [decision] = [step for step in story_of(bo, command).steps if step.action]
    assert step_text(decision).endswith("On offer: Hit / Stand. Withheld by a limit: Double.")
