"""SQL that is built once, for the statements that every bet runs.

The ORM takes several times longer to build a query than the database takes to run it. So these are still written as
querysets and models, on one path for both databases, but each is compiled only once.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import accumulate
from typing import Any, Generic, NamedTuple, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Expression, Field, Model, QuerySet
from django.db.models.query import ModelIterable, get_related_populators
from django.db.transaction import TransactionManagementError

Row = TypeVar("Row")
ROWS_IN_ONE_INSERT = 1000  # within either database's limit on the parameters of a statement


class _Slot(NamedTuple):
    """Where a parameter's value is among a call's arguments, with their sets laid out flat."""

    position: int


class _Placeholder(Expression):
    """Stands for an argument while a query is compiled: for one value, or for a set of `size`."""

    def __init__(self, start: int, size: int | None) -> None:
        super().__init__(output_field=Field())
        self.start, self.size = start, size

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        slots = [_Slot(self.start + offset) for offset in range(self.size or 1)]
        return f"({', '.join(['%s'] * self.size)})" if self.size else "%s", slots


class Prepared(Generic[Row]):
    """Decorates a function that builds a queryset from ids, texts, numbers and times, or from sets of them.

    The function gets placeholders, so it may only pass its arguments to `filter`. Calling the result gives the rows:
    models, with what `select_related` and `annotate` add, or the tuples of `values_list`.
    """

    def __init__(self, build: Callable[..., QuerySet[Any, Row]]) -> None:
        self._build = build
        self._compiled = lru_cache(maxsize=256)(self._compile)

    def __call__(self, *arguments: object) -> list[Row]:
        sizes = tuple(len(each) if isinstance(each, set | list) else None for each in arguments)
        if 0 in sizes:
            return []
        connection = connections[DEFAULT_DB_ALIAS]
        queryset, compiler, sql, parameters, converters = self._compiled(sizes)
        if queryset.query.select_for_update and not connection.in_atomic_block:
            raise TransactionManagementError("A lock outside a transaction holds nothing.")
        values = [value for each in arguments for value in (each if isinstance(each, set | list) else [each])]
        with connection.cursor() as cursor:
            cursor.execute(sql, [_adapt(values[p.position], connection) if type(p) is _Slot else p for p in parameters])
            rows = list(compiler.apply_converters(cursor.fetchall(), converters))
        if queryset._iterable_class is ModelIterable:
            return list(_models(compiler, rows))
        return [tuple(row) for row in rows]  # type: ignore[misc]

    def _compile(self, sizes: tuple[int | None, ...]) -> Any:
        starts = accumulate((size or 1 for size in sizes), initial=0)
        queryset = self._build(*map(_Placeholder, starts, sizes))
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        converters = compiler.get_converters([column for column, _, _ in compiler.select])
        return queryset, compiler, sql, parameters, converters


def _models(compiler: Any, rows: list[Any]) -> Iterator[Any]:
    model, own = compiler.klass_info["model"], compiler.klass_info["select_fields"]
    names = [compiler.select[index][0].target.attname for index in own]
    populators = get_related_populators(compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS)  # type: ignore[call-arg]
    for row in rows:
        instance = model.from_db(DEFAULT_DB_ALIAS, names, row[own[0] : own[-1] + 1])
        for populator in populators:
            populator.populate(row, instance)
        for name, index in compiler.annotation_col_map.items():
            setattr(instance, name, row[index])
        yield instance


def execute(sql: str, *arguments: object) -> int:
    """Run plain SQL that both databases read alike, and return how many rows it changed."""
    connection = connections[DEFAULT_DB_ALIAS]
    with connection.cursor() as cursor:
        cursor.execute(sql, [_adapt(argument, connection) for argument in arguments])
        changed: int = cursor.rowcount
    return changed


def insert(rows: Collection[Model], *, or_update: tuple[str, ...] = ()) -> None:
    """As `bulk_create`, for rows of one model. Where a row exists already, the fields in `or_update` are written."""
    connection, waiting = connections[DEFAULT_DB_ALIAS], list(rows)
    while batch := waiting[:ROWS_IN_ONE_INSERT]:
        del waiting[:ROWS_IN_ONE_INSERT]
        fields, sql = _insert_statement(type(batch[0]), len(batch), or_update)
        values = [_column_value(field, getattr(row, field.attname), connection) for row in batch for field in fields]
        with connection.cursor() as cursor:
            cursor.execute(sql, values)
            if cursor.description:  # the database gave out the ids, in the order of the rows
                for row, (row_id,) in zip(batch, sorted(cursor.fetchall()), strict=True):
                    row.pk = row_id
        for row in batch:
            row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


@lru_cache(maxsize=1024)
def _insert_statement(model: type[Model], count: int, or_update: tuple[str, ...]) -> tuple[Sequence[Any], str]:
    meta = model._meta
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    sql = f'INSERT INTO "{meta.db_table}" ({columns}) VALUES ' + ", ".join(
        [f"({', '.join(['%s'] * len(fields))})"] * count
    )
    if updated := [field.column for field in fields if field.name in or_update]:
        sql += f' ON CONFLICT ("{meta.pk.column}") DO UPDATE SET '
        sql += ", ".join(f'"{column}" = excluded."{column}"' for column in updated)
    return fields, f'{sql} RETURNING "{meta.pk.column}"' if meta.auto_field else sql


def _column_value(field: "Field[Any, Any]", value: object, connection: BaseDatabaseWrapper) -> Any:
    if isinstance(value, UUID | datetime):
        return _adapt(value, connection)
    return value if value is None or type(value) in (int, str) else field.get_db_prep_save(value, connection)


def _adapt(value: object, connection: BaseDatabaseWrapper) -> Any:
    if isinstance(value, UUID):
        return value if connection.features.has_native_uuid_field else value.hex
    return connection.ops.adapt_datetimefield_value(value) if isinstance(value, datetime) else value
