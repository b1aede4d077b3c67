"""Every refusal is a 4xx that names the field and the cause, and changes nothing."""

import json

import pytest

from core.events.models import Event

DEPOSITS, BETS = "/v1/operator/players/anna/deposits", "/v1/play/bets"
BAD_AMOUNTS = [0, -100, 100.5, 100.0, True, "100", None, [100], 2**63, 10**400]
BAD_TEXTS = ["a\0b", "\ud800", "a\nb", 7, "x" * 300]


@pytest.fixture
def refused(casino, anna):
    """Gives (status, code, the fields named), having checked that the request left no trace."""
    events = Event.objects.count()

    def check(answer):
        assert answer.headers["Content-Type"] == "application/problem+json"
        assert (Event.objects.count(), casino.balance("anna")) == (events, 10_000)
        assert all(error["field"] in answer.body["detail"] and error["detail"] for error in answer.body["errors"])
        return *answer.refusal, *(error["field"] for error in answer.body["errors"])

    return check


def test_an_amount_must_be_a_positive_integer_in_range(casino, anna, refused):
    for amount in BAD_AMOUNTS:
        assert refused(anna.bet(amount)) == (400, "invalid_request", "bets[0].amount")
        assert refused(casino.deposit("anna", amount)) == (400, "invalid_request", "amount")
        assert refused(casino.withdraw("anna", amount)) == (400, "invalid_request", "amount")


def test_a_bet_must_fit_the_table(anna, refused):
    assert refused(anna.bet(98)) == (422, "bet_below_minimum", "bets[0].amount")
    assert refused(anna.bet(50_002)) == (422, "bet_above_maximum", "bets[0].amount")
    assert refused(anna.bet(101)) == (422, "bet_off_step", "bets[0].amount")
    assert refused(anna.bet(10_002)) == (409, "insufficient_funds", "bets")
    assert refused(anna.bet(seat=2)) == (422, "no_such_seat", "bets[0].seat")
    assert refused(anna.bet(seats=[1, 0])) == (400, "invalid_request", "bets[1].seat")
    assert refused(anna.bet(seats=[1, 1])) == (409, "seat_has_bet", "bets[1].seat")
    assert refused(anna.bet(commitment="9f2c")) == (400, "invalid_request", "commitment")
    for bets in ([], {}, None, "100"):
        assert refused(anna.call("POST", BETS, {"bets": bets}, key=repr(bets))) == (400, "invalid_request", "bets")


def test_a_client_cannot_send_a_card_or_a_payout(anna, refused):
    assert refused(anna.bet(payout=900)) == (400, "invalid_request", "payout")
    body = {"bets": [{"seat": 1, "amount": 100, "cards": ["AS"]}]}
    assert refused(anna.call("POST", BETS, body, key="k")) == (400, "invalid_request", "bets[0].cards")
    assert refused(anna.bet(**{"\ud800": 1})) == (400, "invalid_request", "\ud800")


def test_text_holds_no_nul_no_lone_surrogate_and_no_line_break(casino, anna, refused):
    for text in BAD_TEXTS:
        assert refused(anna.bet(client_seed=text)) == (400, "invalid_request", "client_seed")
        assert refused(casino.put_player("anna", name=text)) == (400, "invalid_request", "name")
        assert refused(casino.deposit("anna", 5, reference=text)) == (400, "invalid_request", "reference")
        session = {"player_id": text, "table": text, "currency": text}
        answer = casino.call("POST", "/v1/operator/sessions", session)
        assert refused(answer) == (400, "invalid_request", "player_id", "currency", "table")
    assert refused(casino.put_player("a\0b")) == (400, "invalid_request", "player_id")
    assert refused(casino.deposit("a\0b", 5)) == (400, "invalid_request", "player_id")
    assert refused(casino.get("/v1/operator/rounds?reference=%00")) == (400, "invalid_request", "reference")
    assert refused(anna.bet(client_seed="x" * 65)) == (400, "invalid_request", "client_seed")
    assert refused(anna.bet(key="x" * 256)) == (400, "invalid_request", "Idempotency-Key")


def test_a_body_is_bounded_and_must_be_one_plain_object(casino, refused):
    def nested(depth):
        return b'{"amount": ' + b"[" * (depth - 1) + b"]" * (depth - 1) + b', "currency": "EUR"}'

    for index, (raw, expected) in enumerate(
        [
            (b" " * 65_536 + b"{}", (413, "body_too_large", "body")),
            (nested(33), (400, "body_too_deep", "body")),
            (b"[" * 60_000, (400, "body_too_deep", "body")),
            (nested(32), (400, "invalid_request", "amount")),
            (b'{"amount": 5', (400, "invalid_json", "body")),
            (b'{"amount": NaN}', (400, "invalid_json", "body")),
            (b'{"amount": 5, "amount": 500, "currency": "EUR"}', (400, "invalid_json", "body")),
            (b'{"amount": ' + b"9" * 5000 + b"}", (400, "invalid_json", "body")),
            (b'{"amount": 1e999, "currency": "EUR"}', (400, "invalid_request", "amount")),
            (b"\xff\xfe", (400, "invalid_json", "body")),
            (b"[]", (400, "invalid_request", "body")),
            (b"null", (400, "invalid_request", "body")),
            (b"", (400, "invalid_request", "amount", "currency")),
        ]
    ):
        assert refused(casino.call("POST", DEPOSITS, raw=raw, key=str(index))) == expected
    form = casino.call("POST", DEPOSITS, raw=b"amount=5", key="k", headers={"Content-Type": "text/plain"})
    assert refused(form) == (415, "unsupported_media_type")


def test_a_body_at_the_bounds_and_as_windows_saves_it_is_taken(casino, anna):
    body = json.dumps({"amount": 5, "currency": "EUR", "reference": "[" * 40}, indent=1).replace("\n", "\r\n")
    assert casino.call("POST", DEPOSITS, raw=body.encode("utf-8-sig").ljust(65_536), key="k").ok["balance"] == 10_005


def test_a_decision_names_its_wrong_field(anna, refused):
    bet = {"id": "0" * 32, "turn": 0}
    assert refused(anna.decide("fly", bet)) == (400, "invalid_request", "action")
    assert refused(anna.decide("hit", bet, turn=-1)) == (400, "invalid_request", "turn")
    assert refused(anna.decide("hit", bet, turn=False)) == (400, "invalid_request", "turn")
    assert refused(anna.decide("hit", bet | {"id": 7})) == (400, "invalid_request", "bet")
    assert refused(anna.decide("hit", bet)) == (404, "bet_not_found", "bet")


def test_a_query_names_its_wrong_field(casino, refused):
    for route in ("rounds", "transactions"):
        for query in ("cursor=zz", "cursor=LTE", "cursor=é", "limit=0", "from=yesterday", "plaeyr=anna"):
            answer = casino.get(f"/v1/operator/{route}?{query}")
            assert refused(answer) == (400, "invalid_request", query.partition("=")[0])


def test_a_wrong_route_or_method_is_a_problem_too(casino, refused):
    assert refused(casino.get("/v1/operator/rounds/7")) == (404, "not_found")
    assert refused(casino.call("DELETE", "/v1/operator/tables")) == (405, "method_not_allowed")


@pytest.mark.parametrize("setting", ["KEY_RATE", "SESSION_RATE"])
def test_past_its_rate_a_caller_is_refused_and_others_are_not(casino, rival, anna, settings, setting):
    boris = casino.seat("boris")
    setattr(settings, setting, "3/day")
    if setting == "KEY_RATE":
        answers, other = [casino.deposit("anna", 5, key=str(n)) for n in range(4)], rival.get("/v1/operator/tables")
    else:
        answers, other = [anna.bet(2, key=str(n)) for n in range(4)], boris.get("/v1/play/table")
    assert [answer.status == 429 for answer in answers] == [False, False, False, True]
    assert (answers[-1].body["code"], other.status) == ("rate_limited", 200)
    assert "3/day" in answers[-1].body["detail"]
    assert 0 < int(answers[-1].headers["Retry-After"]) <= 86_400

    setattr(settings, setting, "100/day")
    assert (casino.deposit("anna", 5, key="3") if setting == "KEY_RATE" else anna.bet(100, key="3")).ok
