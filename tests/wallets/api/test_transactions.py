from threading import Event as Signal

import pytest
from django.db import transaction

from tests.rig.casino import by_test
from tests.rig.races import at_once
from wallets.cashier import move_funds
from wallets.models import Player

FEED = "/v1/operator/transactions"


def test_the_feed_gives_every_movement_once_in_order(casino, anna):
    anna.bet(100, cards="56 9 4 T 23")
    anna.decide("double")
    rows, address = [], f"{FEED}?limit=2"
    while address:
        page = casino.get(address[address.index("/v1") :]).ok
        rows, address = rows + page["results"], page["next"]
    assert [(row["kind"], row["change"], row["balance"]) for row in rows] == [
        ("deposit", 10_000, 10_000),
        ("stake", -100, 9900),
        ("stake", -100, 9800),
        ("payout", 0, 9800),
        ("payout", 0, 9800),
    ]
    assert casino.get(f"{FEED}?cursor={page['cursor']}").ok == {"results": [], "cursor": page["cursor"], "next": None}


def test_the_feed_can_be_filtered(casino, anna, wait):
    casino.put_player("boris")
    wait(3600)
    later = casino.deposit("boris", 7, key="their-42").ok
    named = casino.deposit("anna", 8, reference="own").ok

    def found(query):
        return casino.get(f"{FEED}?{query}").ok["results"]

    assert found("reference=their-42") == found("player_id=boris") == [later]
    assert found(f"from={later['created_at'].replace('Z', '+00:00')}") == [later, named]
    assert [row["amount"] for row in found(f"to={later['created_at']}&kind=Deposit")] == [10_000]


@pytest.mark.postgresql
def test_the_cursor_never_skips_a_late_commit(transactional_db, casino):
    casino.put_player("anna")
    casino.put_player("boris")
    written, read = Signal(), Signal()

    @transaction.atomic
    def slow_deposit():
        move_funds(player=Player.objects.get(external_id="anna"), kind="deposit", amount=1, currency="EUR", **by_test())
        written.set()
        read.wait(60)

    def quick_deposit_and_read():
        written.wait(60)
        casino.deposit("boris", 2)
        page = casino.get(FEED).ok
        read.set()
        return page

    _, first = at_once(slow_deposit, quick_deposit_and_read)
    second = casino.get(f"{FEED}?cursor={first['cursor']}").ok
    assert [[row["amount"] for row in page["results"]] for page in (first, second)] == [[2], [1]]
