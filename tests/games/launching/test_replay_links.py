from urllib.parse import urlsplit

import pytest
from django.test import Client

from games.engine.bets import Outcome
from games.launching.results import explain_hand
from operators.keys import create_key, revoke_key, rotate_key
from tests.rig.casino import by_test
from tests.rig.clients import OperatorClient
from tests.rig.office import words_of
from tests.rig.protection import WINS, play


def link(casino, round, **body):
    return casino.call("POST", f"/v1/operator/rounds/{round['id']}/replay-link", body)


def test_a_replay_link_shows_an_ended_round_until_it_expires(casino, rival, wait):
    anna = casino.seat("<b>anna</b>")
    round = anna.bet(200, cards=WINS).ok["round"]
    assert link(casino, round).refusal == (409, "round_open")
    anna.finish()
    assert link(rival, round).refusal == (404, "round_not_found")
    path = urlsplit(link(casino, round, minutes=5, player_id="<b>anna</b>").ok["url"]).path
    page = words_of(Client().get(path))
    assert "Seat 1: <b>anna</b>" in page and "Stand Player Staked €2.00, returned €4.00" in page
    assert Client().get(path.replace("/replay/W", "/replay/X")).status_code == 404
    wait(300)
    assert Client().get(path).status_code == 410


def test_a_link_names_no_player_but_the_one_that_it_was_made_for(casino, wait):
    anna, boris = casino.seat("anna", "acite"), casino.seat("boris", "acite")
    play(casino.seat("carl"))
    assert anna.bet(seat=1).ok and boris.bet(seat=2).ok
    while (round := anna.view()["round"])["status"] != "settled":
        anna.finish(), boris.finish()
    page = words_of(Client().get(link(casino, round, player_id="anna").ok["url"]))
    assert "anna" in page and "boris" not in page
    assert link(casino, round, player_id="carl").refusal == (404, "round_not_found")
    page = Client().get(link(casino, round).ok["url"]).text
    assert "Seat 1" in page and "Seat 2" in page and "anna" not in page and "boris" not in page


def test_a_link_ends_with_the_key_that_made_it(casino, anna, wait):
    round = play(anna)["round"]
    revoked, rotated = (create_key(operator=casino.operator, label="Support", **by_test()) for _ in range(2))
    urls = [link(OperatorClient(secret), round, minutes=600).ok["url"] for secret in (revoked.secret, rotated.secret)]
    urls.append(link(casino, round, minutes=600).ok["url"])
    revoke_key(key=revoked.key, **by_test())
    rotate_key(key=rotated.key, overlap_hours=1, **by_test())
    assert [Client().get(url).status_code for url in urls] == [410, 200, 200]

    in_overlap = link(OperatorClient(rotated.secret), round, minutes=600).ok
    assert in_overlap["expires_at"][:19] == rotated.key.ends_at.isoformat()[:19]
    assert f"works until {rotated.key.ends_at:%-d %b %Y, %H:%M}" in words_of(Client().get(urls[1]))
    wait(3600)
    assert [Client().get(url).status_code for url in urls] == [410, 410, 200]


def test_a_21_that_lost_to_the_dealers_blackjack_says_so(casino, anna):
    assert anna.bet(200, cards="T T 5 A 6").ok  # the dealer does not peek under a ten
    round = anna.finish(lambda actions: "hit")["round"]
    page = words_of(Client().get(link(casino, round).ok["url"]))
    assert "Blackjack Seat 1" in page
    assert "21 Lost The dealer had a blackjack, which beats every other hand, a 21 too." in page


@pytest.mark.parametrize(("hole", "result"), [("T", "Won The dealer had a"), ("9", "Lost The dealer had no")])
def test_insurance_says_why(casino, anna, hole, result):
    assert anna.bet(200, cards=f"T A T {hole}").ok and anna.decide("insure").ok
    page = words_of(Client().get(link(casino, anna.finish()["round"]).ok["url"]))
    assert f"Insurance {result} blackjack." in page


RESULTS = [
    ("blackjack", "AS KH", "9D 7C", 250, "The first two cards were a blackjack, and the dealer had none."),
    ("win", "TS KH", "9D 9C", 200, "20 beats the dealer's 18."),
    ("win", "TS 2H", "9D 7C 8C", 200, "The dealer went over 21, with 24."),
    ("win", "AS KH", "9D 9C", 200, "21 beats the dealer's 18. After a split, 21 in two cards is not a blackjack."),
    ("push", "TS 5H 6H", "9D 7C 5C", 100, "The hand and the dealer both had 21."),
    ("push", "AS KH", "AD TC", 100, "The hand and the dealer both had a blackjack."),
    ("lose", "TS 8H", "9D TC", 0, "The dealer's 19 beats 18."),
    ("lose", "AS KH", "AD TC", 0, "a 21 too. After a split, 21 in two cards is not a blackjack."),
    ("lose", "5S 6H 9H", "AD TC", 50, "At this table the dealer's blackjack takes only the original bet."),
    ("bust", "TS 8H 5C", "9D 7C 8C", 0, "The hand went over 21, so it lost."),
    ("bust", "8S 8H TC", "TD AC", 100, "At this table the dealer's blackjack takes only the original bet."),
    ("surrender", "TS 6H", "TD 9C", 50, "The hand was given up for half of its stake."),
    ("surrender", "TS 6H", "TD AC", 0, "A late surrender does not count against the dealer's blackjack."),
    ("even_money", "AS KH", "AD TC", 200, "paid 1 to 1, whatever the dealer had."),
    ("fold", "8S 8H", "TD 9C", 50, "The hand was given up instead of being split."),
]


def test_every_outcome_has_an_example():
    assert {outcome for outcome, *_ in RESULTS} == set(Outcome)


@pytest.mark.parametrize(("outcome", "cards", "dealer", "returned", "why"), RESULTS)
def test_every_result_says_why(outcome, cards, dealer, returned, why):
    hand = {"outcome": outcome, "cards": cards.split(), "stake": 100, "returned": returned}
    assert explain_hand(hand, dealer.split()).why.endswith(why)
