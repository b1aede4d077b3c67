"""Whatever players, staff and the clock do at a shared table, in whatever order, the record must stand up."""

from contextlib import suppress
from random import Random

import pytest
from django.db.models import Sum
from django.utils import timezone

from audit.evidence.bundles import build_bundle
from games.engine.schema import parse_rules
from games.models import Round, Shoe
from games.play.interventions import retire_shoe, void_round
from games.tables.changes import change_rules
from games.tasks import act_on_deadlines
from operators.refusals import Refusal
from tests.rig.casino import by_test
from wallets.models import Entry


@pytest.mark.parametrize("preset", ["acite", "live-shared"])
def test_any_evening_replays_and_balances(casino, wait, command, preset):
    rules = {"preset": preset, "decks": 1, "seats": 3}
    table, random = casino.add_table("pit", rules, kind="shared", sit_out_rounds=1), Random(preset)
    players = {name: casino.seat(name, "pit", funds=10**6) for name in "abc"}

    def act(name):
        view = players[name].get("/v1/play/table")
        if view.status == 401:
            players[name] = casino.open_session(name, "pit")
            return
        bets = players[name].own_bets(view.ok) if view.ok["round"] else []
        if asked := [bet for bet in bets if bet["actions"]]:
            assert players[name].decide(random.choice(asked[0]["actions"]), asked[0]).ok
        elif bets and random.random() < 0.3:
            players[name].call("DELETE", f"/v1/play/bets/{bets[0]['id']}")
        else:
            players[name].bet(100, seat=random.randint(1, 3), client_seed=name)

    def staff(_):
        with suppress(Refusal, Round.DoesNotExist, Shoe.DoesNotExist):
            random.choice(
                [
                    lambda: void_round(round=Round.objects.latest("number"), reason="Test", **by_test()),
                    lambda: retire_shoe(shoe=Shoe.objects.get(retired_at=None), reason="Test", **by_test()),
                    lambda: change_rules(table=table, rules=parse_rules(rules), **by_test()),
                ]
            )()

    def leave(name):
        players[name].call("DELETE", "/v1/play/session")

    def pause(_):
        wait(random.choice([15, 15, 15, 15, 3600]))
        act_on_deadlines()

    for move in random.choices([act, pause, leave, staff], [14, 4, 1, 1], k=150):
        move(random.choice("abc"))
    while Round.objects.filter(ended_at=None).exists():
        pause(None)

    replayed = command("replay", "--all")[1]
    assert (replayed["failures"], replayed["rounds"] > 5) == ([], True)
    assert command("verify_audit")[1]["ok"]
    assert Entry.objects.filter(account="held").aggregate(total=Sum("amount"))["total"] == 0
    for (
        round
    ) in Round.objects.all():  # a bundle is read as the verifier reads it, from earlier events, while it is built
        assert build_bundle(round_id=round.id, player_id=None, now=timezone.now())
