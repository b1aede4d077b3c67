from threading import Event as Signal
from uuid import uuid4

import pytest
from django.db import IntegrityError, OperationalError, connection, transaction
from django.utils import timezone

from core.events.models import Stream
from core.statements import Prepared, Statement, inserts, send, writes
from core.unit_of_work import save_now
from games.models import Bet, Round, TableInstance
from tests.rig.races import at_once


def columns(row):
    return {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields}


def new_streams(*names):
    return inserts([Stream(name=name, operator_id=uuid4()) for name in names])


def test_a_prepared_query_gives_what_the_orm_gives(anna):
    anna.bet(100, cards="T 9 T .")

    def build(ids, status):
        found = TableInstance.objects.filter(pk__in=ids, round__status=status).defer("table__name")
        return found.select_related("round__second_shoe", "table")

    ids = {TableInstance.objects.get().id, uuid4()}
    (prepared,), (plain,) = Prepared(build)(ids, "playing"), build(ids, "playing")
    assert [columns(row) for row in (prepared, prepared.round, prepared.table)] == [
        columns(row) for row in (plain, plain.round, plain.table)
    ]
    assert prepared.round.second_shoe is None
    assert Prepared(build)(ids, "settled") == Prepared(build)(set(), "playing") == []


def test_values_come_back_as_they_went_in(anna):
    anna.bet(100, cards="T 9 T .")
    bet, round = Bet.objects.get(), Round.objects.get()
    bet.client_seed, bet.status, bet.ended_at = "'%s' $1 \\ \U0001f0a1", Bet.Status.VOID, timezone.now()
    bet.amount, bet.is_test, round.snapshot = 2**63 - 1, True, {Bet.Status.OPEN: ["ī", None]}
    save_now([bet])
    save_now([round])
    assert (columns(Bet.objects.get()), Round.objects.get().snapshot) == (columns(bet), {"open": ["ī", None]})


def test_more_rows_than_one_statement_holds_are_all_inserted(db):
    count = writes.MAX_ROWS_PER_INSERT + 1
    send(*new_streams(*map(str, range(count))))
    assert Stream.objects.count() == count


def test_an_error_undoes_the_statements_beside_it_and_leaves_the_connection_fit(transactional_db):
    with pytest.raises(IntegrityError), transaction.atomic():
        send(*new_streams("first"), *new_streams("twice", "twice"), *new_streams("after"), last=True)
    with transaction.atomic():
        send(*new_streams("kept"), last=True)
    assert [stream.name for stream in Stream.objects.all()] == ["kept"]


def test_the_last_statements_of_an_inner_block_do_not_commit_the_outer(transactional_db):
    with transaction.atomic():
        with transaction.atomic(savepoint=False):
            send(*new_streams("inner"), last=True)
        transaction.set_rollback(True)
    assert not Stream.objects.exists()


@pytest.mark.postgresql
def test_a_statement_sees_what_was_committed_while_the_one_before_it_waited(transactional_db):
    locked = Signal()
    lock = "SELECT 1 FROM pg_advisory_xact_lock(1)"

    @transaction.atomic
    def hold():
        send(Statement(lock, (), list), *new_streams("late"))
        locked.set()
        with connection.cursor() as cursor:
            while not cursor.execute("SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted").fetchone():
                pass

    @transaction.atomic
    def wait_and_read():
        locked.wait(60)
        send(Statement(lock, (), list), read := Statement("SELECT name FROM events_stream", (), list))
        return read.result

    assert at_once(hold, wait_and_read)[1] == [("late",)]


@pytest.mark.postgresql
def test_a_connection_that_is_lost_in_mid_trip_commits_nothing_and_is_replaced(transactional_db):
    die = Statement("SELECT pg_terminate_backend(pg_backend_pid())", (), list)
    with pytest.raises(OperationalError), transaction.atomic():
        send(*new_streams("lost"), die, last=True)
    with transaction.atomic():
        send(*new_streams("kept"), last=True)
    assert [stream.name for stream in Stream.objects.all()] == ["kept"]


@pytest.mark.postgresql
def test_a_statement_is_planned_once_though_its_transaction_is_undone(transactional_db):
    sql = f"SELECT '{uuid4()}'"
    for _ in range(3):
        with transaction.atomic():
            send(Statement(sql, (), list))
            transaction.set_rollback(True)
    with connection.cursor() as cursor:
        cursor.execute("SELECT generic_plans FROM pg_prepared_statements WHERE statement = %s", [sql])
        assert cursor.fetchall() == [(3,)]
