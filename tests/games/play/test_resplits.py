"""A bet that folds at a resplit has fewer hands than its seat."""

from tests.rig.cards import client_seed_for


def test_a_bet_that_folded_at_a_resplit_plays_its_own_hand_and_the_clock_does_too(casino, command, wait):
    rules = {"preset": "live-shared", "max_hands": 4, "split_deal": "when_active"}
    casino.add_table("pit", rules, kind="shared", decision_seconds=10)
    anna, bob = casino.seat("anna", "pit"), casino.seat("bob", "pit")
    other = "2345679T"
    assert anna.bet(client_seed=client_seed_for(anna.session_id, f"8 2345679 8 . 8 {other} {other} 9T")).ok
    assert bob.bet().ok
    for player, action in ((anna, "split"), (bob, "split"), (anna, "fold"), (bob, "split"), (bob, "stand")):
        assert player.decide(action).ok
    assert anna.own_bets()[0]["actions"] == []  # the seat's second hand is not hers
    [seat] = bob.decide("stand").ok["round"]["seats"]
    [hers], [his] = anna.own_bets(), bob.own_bets()
    assert (hers["active_hand"], his["active_hand"], seat["active_hand"]) == (1, 2, 2)
    assert hers["hands"][1]["cards"] == his["hands"][2]["cards"]
    assert [hand["cards"] for hand in seat["hands"]] == [hand["cards"] for hand in his["hands"]]
    wait(10)
    assert anna.view()["round"]["status"] == "settled"
    report = command("replay", "--all")[1]
    assert (report["rounds"], report["ok"], report["mispaid"]) == (1, True, [])
