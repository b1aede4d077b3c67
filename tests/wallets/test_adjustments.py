from uuid import uuid4

import pytest
from django.db import DatabaseError, transaction

from core.errors import Refusal
from tests.rig.casino import Casino, by_test
from tests.rig.races import at_once
from wallets.adjustments import adjust_balance, correct_bet
from wallets.models import Adjustment, Player, Transfer


def adjust(amount, reason="Goodwill", **more):
    return adjust_balance(
        player=Player.objects.get(), amount=amount, currency="EUR", reason=reason, **more, **by_test()
    )


def correct(bet_id, kind, **more):
    return correct_bet(player=Player.objects.get(), bet_id=bet_id, kind=kind, reason="Upheld", **more, **by_test())


def lost_bet(casino):
    """A bet of 200 that lost."""
    player = casino.seat("anna")
    while True:
        assert player.bet(200).ok
        bet = player.finish()["round"]["bets"][0]
        if bet["returned"] == 0:
            return bet["id"]


def test_a_manual_adjustment_moves_the_balance_either_way_and_once(casino, anna):
    first = adjust(500)
    assert adjust(500, id=first.id) == first
    adjust(-200)
    assert casino.balance("anna") == 10_300
    entries = Transfer.objects.get(pk=first.id).entries.values_list("account", "amount")
    assert dict(entries) == {"adjustments": -500, "player": 500}
    feed = casino.get("/v1/operator/transactions?kind=adjustment").ok["results"]
    assert [row["change"] for row in feed] == [500, -200]


@pytest.mark.parametrize(
    ("amount", "reason", "field"), [(0, "Why", "amount"), (-10_001, "Why", "amount"), (5, " ", "reason")]
)
def test_a_refused_adjustment_leaves_nothing(anna, amount, reason, field):
    with pytest.raises(Refusal, match=f"^{field}"):
        adjust(amount, reason)
    assert not Adjustment.objects.exists()


@pytest.mark.parametrize(("kind", "amount", "given"), [("void", None, 200), ("refund", None, 200), ("refund", 50, 50)])
def test_a_lost_bet_is_corrected_once(casino, kind, amount, given):
    bet_id = lost_bet(casino)
    before = casino.balance("anna")
    made = correct(bet_id, kind, amount=amount)
    with pytest.raises(Refusal, match="already"):
        correct(bet_id, "void")
    assert casino.balance("anna") == before + given
    assert str(Transfer.objects.get(pk=made.id).bet_id) == bet_id


def test_the_void_of_a_won_bet_takes_nothing_back(casino, anna):
    assert anna.bet(200, cards="T 7 T T").ok
    bet = anna.finish()["round"]["bets"][0]
    assert correct(bet["id"], "void").amount == 0
    assert casino.balance("anna") == 10_200
    with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
        Adjustment.objects.update(amount=1)


def test_a_refund_is_bounded_by_the_stakes_and_needs_a_settled_bet(casino):
    bet_id = lost_bet(casino)
    for amount in (-1, 0, 201):
        with pytest.raises(Refusal, match="at most"):
            correct(bet_id, "refund", amount=amount)
    with pytest.raises(Refusal, match="settled"):
        correct(uuid4(), "refund")


def test_of_corrections_that_race_one_is_made(transactional_db):
    bet_id = lost_bet(Casino("Lido"))

    def attempt():
        try:
            return correct(bet_id, "refund").amount
        except Refusal as refusal:
            return refusal.code

    assert sorted(at_once(attempt, attempt, attempt), key=str) == [200, *["bet_already_corrected"] * 2]
