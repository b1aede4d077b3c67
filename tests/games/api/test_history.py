def test_rounds_come_newest_first_and_page_without_a_gap_even_within_one_instant(casino, anna, wait):
    played = []
    for pause in (0, 0, 0, 60, 0):
        wait(pause)
        played.append(anna.bet(100).ok["round"]["id"])
        anna.finish()
    for caller, address in ((anna, "/v1/play/rounds?limit=2"), (casino, "/v1/operator/rounds?limit=2")):
        seen = []
        while address:
            page = caller.get(address[address.index("/v1") :]).ok
            seen, address = seen + [round["id"] for round in page["results"]], page["next"]
        assert (sorted(seen), set(seen[:2])) == (sorted(played), set(played[3:]))


def test_an_operator_finds_rounds_by_player_time_status_table_and_reference(casino, anna, wait):
    settled = anna.bet(100, cards="A 789 T .").ok["round"]
    wait(60)
    casino.add_table("other", "european")
    playing = casino.seat("boris", "other", reference="visit-7").bet(100, cards="T 9 T .").ok["round"]

    def found(query):
        return [round["id"] for round in casino.get(f"/v1/operator/rounds?{query}").ok["results"]]

    for query in (
        "player_id=boris",
        "status=playing",
        "table=other",
        "reference=visit-7",
        f"from={playing['opened_at']}",
    ):
        assert found(query) == [playing["id"]]
    assert found(f"to={playing['opened_at']}") == found("status=settled") == [settled["id"]]
    (bet,) = casino.get(f"/v1/operator/rounds/{playing['id']}").ok["bets"]
    assert (bet["player_id"], bet["reference"], bet["staked"], bet["returned"]) == ("boris", "visit-7", 100, None)


def test_the_lobby_gives_rules_limits_and_free_seats(casino):
    casino.seat("anna", "acite").bet(100, seats=[2, 5])
    casino.seat("boris", "live-shared").bet(100, seat=3)
    tables = {table["slug"]: table for table in casino.get("/v1/operator/tables").ok["results"]}
    assert {slug: (table["kind"], table["step"], table["free_seats"]) for slug, table in tables.items()} == {
        "european": ("private", 2, [1]),
        "acite": ("shared", 2, [1, 3, 4, 6, 7]),
        "live-shared": ("shared", 10, [1, 2, 3, 4, 5, 6, 7]),
    }
    assert (tables["acite"]["limits"]["EUR"]["max_bet"], tables["acite"]["rules"]["surrender"]) == (50_000, "late")
