"""Reading the database as an audit must: one moment at a time, with values written as events write them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection, models
from django.db.models import Func, QuerySet
from django.db.models.functions import Cast

Row = tuple[Any, ...]


@contextmanager
def one_moment() -> Iterator[None]:
    """Every query inside sees the same commits, and no writer waits. (`atomic` would take SQLite's write lock.)"""
    if connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        is_postgresql = connection.vendor == "postgresql"
        cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" if is_postgresql else "BEGIN DEFERRED")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def rows(query: QuerySet[Any], *names: str) -> list[Row]:
    """Like `values_list`, with ids, times and JSON as text. Making objects of them would cost more than a replay."""
    return _fetch(query, _columns(query, names))


def rows_by_id(query: QuerySet[Any], key: str, *names: str) -> dict[str, list[Row]]:
    """`rows`, grouped by a column that holds an id."""
    groups = defaultdict(list)
    for row in _fetch(query, [Cast(key, models.TextField()), *_columns(query, names)]):
        groups[row[0]].append(row[1:])
    if connection.vendor == "postgresql":
        return dict(groups)
    return {f"{id[:8]}-{id[8:12]}-{id[12:16]}-{id[16:20]}-{id[20:]}": group for id, group in groups.items()}


def _columns(query: QuerySet[Any], names: Sequence[str]) -> list[Func]:
    resolved = query.all().query
    return [_as_text(name, resolved.resolve_ref(name).output_field) for name in names]


def _fetch(query: QuerySet[Any], columns: Sequence[Func]) -> list[Row]:
    try:
        sql, parameters = query.values_list(*columns).query.sql_with_params()
    except EmptyResultSet:
        return []
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return list(cursor.fetchall())


def _as_text(name: str, field: Any) -> Func:
    field = getattr(field, "target_field", field)
    template = _TEMPLATES[connection.vendor].get(type(field), "%(expressions)s")
    return Func(name, template=template, output_field=models.TextField())


_DASHED = " || '-' || ".join(f"substr(%(expressions)s, {part})" for part in ("1, 8", "9, 4", "13, 4", "17, 4", "21"))
_TEMPLATES: dict[str, dict[type, str]] = {
    "postgresql": {
        models.UUIDField: "%(expressions)s::text",
        models.JSONField: "%(expressions)s::text",
        models.DateTimeField: """to_char(%(expressions)s AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"')""",
    },
    "sqlite": {
        models.UUIDField: _DASHED,
        models.DateTimeField: "substr(replace(%(expressions)s, ' ', 'T') || '.000000', 1, 26) || 'Z'",
    },
}
