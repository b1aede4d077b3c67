"""Reading the database as an audit must: one moment at a time, and as text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection, models
from django.db.models import Expression, Func, Q, QuerySet

Row = tuple[Any, ...]

_IS_SQLITE = connection.vendor == "sqlite"


@contextmanager
def one_moment() -> Iterator[None]:
    """Every query inside sees the same commits, and no writer waits. (`atomic` would take SQLite's write lock.)"""
    if connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED" if _IS_SQLITE else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def rows(query: QuerySet[Any], *columns: str | Expression | Q) -> list[Row]:
    try:
        sql, parameters = as_text(query, *columns).query.sql_with_params()
    except EmptyResultSet:
        return []
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return list(cursor.fetchall())


def as_text(query: QuerySet[Any], *columns: str | Expression | Q) -> QuerySet[Any, Row]:
    """Like `values_list`, with ids, times and JSON as text. Making objects of them would cost more than a replay."""
    field_of = query.all().query.resolve_ref
    texts: list[Any] = [
        _as_text(each, field_of(each).output_field) if isinstance(each, str) else each for each in columns
    ]
    return query.values_list(*texts)


def stored_id(id: str | None) -> str | None:
    """An id from an event, as `rows` gives it."""
    return id.replace("-", "") if _IS_SQLITE and id else id


def stored_time(time: str | None) -> str | None:
    """A time from an event, as `rows` gives it."""
    return time.replace("T", " ")[: -8 if time.endswith(".000000Z") else -1] if _IS_SQLITE and time else time


def usual_id(stored: str) -> str:
    return f"{stored[:8]}-{stored[8:12]}-{stored[12:16]}-{stored[16:20]}-{stored[20:]}" if _IS_SQLITE else stored


def grouped(found: Iterable[Row]) -> defaultdict[Any, list[Row]]:
    """By their first column, which is left out."""
    groups = defaultdict(list)
    for row in found:
        groups[row[0]].append(row[1:])
    return groups


def _as_text(name: str, field: Any) -> Func:
    kind = type(getattr(field, "target_field", field))
    if kind is models.DateTimeField and not _IS_SQLITE:
        template = """to_char(%(expressions)s AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"')"""
    elif kind in (models.DateTimeField, models.UUIDField, models.JSONField):
        template = "CAST(%(expressions)s AS text)"
    else:
        template = "%(expressions)s"
    return Func(name, template=template, output_field=models.TextField())
