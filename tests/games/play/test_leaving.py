def test_a_round_during_which_a_player_left_the_table_replays(casino, command, wait):
    casino.add_table("pit", {"preset": "european", "seats": 3}, kind="shared", betting_seconds=10)
    anna, _bob = casino.seat("anna", "pit"), casino.seat("bob", "pit")
    cleo = casino.seat("cleo", "pit")
    assert anna.bet().ok
    assert cleo.bet(seat=2).ok
    assert cleo.call("DELETE", "/v1/play/session").status == 204
    while anna.finish()["round"]["status"] != "settled":
        wait(60)
    report = command("replay", "--all")[1]
    assert (report["rounds"], report["failures"]) == (1, [])


def test_a_round_whose_end_frees_a_seat_replays(casino, command, wait):
    casino.add_table("pit", {"preset": "european", "seats": 3}, kind="shared", sit_out_rounds=1)
    anna, bob = casino.seat("anna", "pit"), casino.seat("bob", "pit")
    for players in ([anna, bob], [anna], [anna]):
        for seat, player in enumerate(players, 1):
            assert player.bet(seat=seat).ok
        while anna.view()["round"]["status"] != "settled":
            wait(60)
    assert anna.view()["seats"][1]["players"] == 0
    report = command("replay", "--all")[1]
    assert (report["rounds"], report["failures"]) == (3, [])


def test_leaving_in_one_of_two_sessions_finishes_the_hand_and_frees_the_seat(casino):
    anna, other_tab = casino.seat("anna", "acite"), casino.open_session("anna", "acite")
    elsewhere = casino.open_session("anna")
    assert anna.bet(cards="T 9 T").ok["round"]["status"] == "playing"
    assert anna.call("DELETE", "/v1/play/session").status == 204
    assert [round["status"] for round in casino.get("/v1/operator/rounds").ok["results"]] == ["settled"]
    assert not any(seat["players"] for seat in casino.seat("bob", "acite").view()["seats"])
    assert other_tab.get("/v1/play/table").refusal == (401, "session_closed")
    assert elsewhere.view()
