from uuid import uuid4

from events import statements
from events.models import Stream
from events.statements import Prepared, insert
from games.models import DealtTable


def test_a_prepared_query_gives_what_the_orm_gives(anna):
    anna.bet(100, cards="T 9 T .")

    def build(ids, status):
        return DealtTable.objects.filter(pk__in=ids, round__status=status).select_related("round__second_shoe", "table")

    def columns(row):
        return {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields}

    ids = {DealtTable.objects.get().id, uuid4()}
    (prepared,), (plain,) = Prepared(build)(ids, "playing"), build(ids, "playing")
    assert [columns(row) for row in (prepared, prepared.round, prepared.table)] == [
        columns(row) for row in (plain, plain.round, plain.table)
    ]
    assert prepared.round.second_shoe is None
    assert Prepared(build)(ids, "settled") == Prepared(build)(set(), "playing") == []


def test_more_rows_than_one_statement_holds_are_all_inserted(db):
    count = statements.ROWS_IN_ONE_INSERT + 1
    insert([Stream(name=str(number), operator_id=uuid4()) for number in range(count)])
    assert Stream.objects.count() == count
