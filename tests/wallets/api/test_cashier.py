import pytest

from core.money import MAX_AMOUNT
from wallets.models import Entry


@pytest.fixture(autouse=True)
def _player(casino):
    casino.put_player("anna")


def test_money_comes_from_and_goes_back_to_the_operators_clearing_account(casino):
    assert casino.deposit("anna", 1000, " eur ").ok["balance"] == 1000
    assert casino.withdraw("anna", 1000).ok["balance"] == 0
    assert list(Entry.objects.order_by("transfer__event_id", "amount").values_list("account", "amount")) == [
        ("clearing", -1000),
        ("player", 1000),
        ("player", -1000),
        ("clearing", 1000),
    ]


def test_the_same_key_and_body_give_the_first_answer_again(casino):
    first = casino.deposit("anna", 1000, key="k1")
    casino.deposit("anna", 5)
    reordered = b'{ "currency": "EUR", "amount": 1000 }'
    again = casino.call("POST", "/v1/operator/players/anna/deposits", raw=reordered, key="k1")
    assert (again.ok, again.headers["Idempotent-Replayed"]) == (first.ok, "true")
    assert casino.balance("anna") == 1005


def test_a_refusal_is_given_again_though_it_would_now_succeed(casino):
    first = casino.withdraw("anna", 100, key="k1")
    casino.deposit("anna", 100)
    assert first.refusal == (409, "insufficient_funds")
    assert casino.withdraw("anna", 100, key="k1")[:2] == first[:2]
    assert casino.balance("anna") == 100


def test_the_same_key_with_another_body_is_refused(casino):
    casino.deposit("anna", 1000, key="k1")
    assert casino.deposit("anna", 2000, key="k1").refusal == (422, "idempotency_key_reused")
    assert casino.balance("anna") == 1000


def test_a_key_belongs_to_its_caller_and_route(casino, rival):
    rival.put_player("anna")
    assert casino.deposit("anna", 300, key="k1").ok["balance"] == 300
    assert rival.deposit("anna", 200, key="k1").ok["balance"] == 200
    assert casino.withdraw("anna", 100, key="k1").ok["balance"] == 200


def test_a_request_without_a_key_moves_nothing(casino):
    answer = casino.call("POST", "/v1/operator/players/anna/deposits", {"amount": 5, "currency": "EUR"})
    assert (answer.refusal, casino.balance("anna")) == ((400, "idempotency_key_missing"), 0)


def test_other_refusals_name_their_cause(casino):
    assert casino.deposit("nobody", 5).refusal == (404, "player_not_found")
    assert casino.deposit("anna", 5, "USD").refusal == (422, "currency_not_offered")
    assert casino.deposit("anna", 5, "XXX").refusal == (400, "invalid_request")
    assert casino.deposit("anna", MAX_AMOUNT).ok
    assert casino.deposit("anna", 1).refusal == (409, "balance_too_large")
