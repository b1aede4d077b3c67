"""What the database refuses by itself, whatever code asks. These tests really commit."""

import pytest
from django.db import DatabaseError, IntegrityError, connection, transaction
from django.db.transaction import TransactionManagementError
from django.utils import timezone

from core.events.journal import record
from core.events.models import Event, Leaf
from core.events.sequencer import sequence
from core.formats import new_id
from games.models import Decision, LimitVersion, RuleVersion
from tests.rig.events import undeclared
from wallets.models import Balance, Entry, Player, Transfer

pytestmark = pytest.mark.django_db(transaction=True)


def write_transfer(legs, *, transfer_id=None, with_row=True, **columns):
    """Straight into the tables, past the ledger's own checks."""
    player, now = Player.objects.get(), timezone.now()
    shared = {"operator_id": player.operator_id, "player": player, "currency": "EUR", "created_at": now}
    transfer_id = transfer_id or new_id()
    with transaction.atomic():
        event = record(player.stream, undeclared("money.test"), actor="server", now=now)
        Entry.objects.bulk_create(
            Entry(transfer_id=transfer_id, account=account, amount=amount, **shared) for account, amount in legs.items()
        )
        if with_row:
            columns = {"kind": "deposit", "amount": 0, "balance_after": 0} | shared | columns
            Transfer.objects.create(id=transfer_id, event=event, **columns)


def test_history_cannot_be_updated_deleted_or_truncated(anna):
    anna.bet(100, cards="T 9 T .")
    anna.decide("stand")
    sequence()
    for model in (Entry, Transfer, Event, Leaf, Decision, RuleVersion, LimitVersion):
        table, key, before = model._meta.db_table, model._meta.concrete_fields[0].column, model.objects.count()
        wipe = (
            f"TRUNCATE {table} CASCADE"
            if connection.vendor == "postgresql"
            else f"REPLACE INTO {table} SELECT * FROM {table}"
        )
        for statement in (f'UPDATE {table} SET "{key}" = "{key}"', f"DELETE FROM {table}", wipe):
            with pytest.raises(DatabaseError, match="append-only"), connection.cursor() as cursor:
                cursor.execute(statement)
        assert model.objects.count() == before > 0


def test_a_balanced_transfer_moves_the_balance(casino, anna):
    write_transfer({"clearing": -5, "player": 5})
    assert casino.balance("anna") == 10_005


@pytest.mark.parametrize(
    ("legs", "options", "cause"),
    [
        ({"clearing": -5, "player": 6}, {}, "sum to zero"),
        ({"player": 5}, {}, "sum to zero"),
        ({}, {}, "needs entries"),
        ({"clearing": -5, "player": 5}, {"currency": "JPY"}, "its player and currency"),
        ({"clearing": -5, "player": 5}, {"with_row": False}, "(?i)foreign key"),
        ({"clearing": 10_001, "player": -10_001}, {}, "balance_not_negative"),
    ],
)
def test_a_wrong_transfer_is_refused_whole(casino, anna, legs, options, cause):
    with pytest.raises(IntegrityError, match=cause):
        write_transfer(legs, **options)
    assert (casino.balance("anna"), Entry.objects.count()) == (10_000, 2)


def test_a_committed_transfer_takes_no_more_entries(anna):
    with pytest.raises(IntegrityError, match="no more entries"):
        write_transfer({"house": -5, "held": 5}, transfer_id=Transfer.objects.get().id, with_row=False)


def test_a_stake_cannot_be_paid_twice(anna):
    anna.bet(100, cards="A 789 T .")
    payout = Transfer.objects.get(kind="payout")
    with pytest.raises(IntegrityError, match=r"(?i)unique"):
        write_transfer({"house": -5, "player": 5}, kind="refund", bet_id=payout.bet_id, stake_number=0)


def test_a_balance_cannot_start_with_money_in_it(anna):
    with pytest.raises(IntegrityError, match="only with an entry"):
        Balance.objects.create(player=Player.objects.get(), currency="JPY", amount=1)


@pytest.mark.postgresql
def test_a_balance_cannot_be_set(anna):
    with pytest.raises(IntegrityError, match="only with an entry"):
        Balance.objects.update(amount=1_000_000)


def test_a_chain_cannot_skip_a_number(casino):
    last = Event.objects.latest("id")
    last.pk, last.number = None, last.number + 2
    with pytest.raises(IntegrityError, match="next of its stream"):
        last.save()


def test_an_event_cannot_be_written_outside_a_transaction(casino):
    with pytest.raises(TransactionManagementError):
        record(casino.operator.stream, undeclared("test"), actor="server", now=timezone.now())
