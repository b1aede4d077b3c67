"""Sending statements, on either database."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, Generic, TypeVar
from uuid import UUID
from weakref import WeakKeyDictionary

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.transaction import TransactionManagementError

from core.statements.pipeline import Pipeline, Row

Result = TypeVar("Result")
_pipelines: "WeakKeyDictionary[BaseDatabaseWrapper, Pipeline]" = WeakKeyDictionary()


class Statement(Generic[Result]):
    """SQL with its values. Once it has been sent, `read` turns its rows into `result`."""

    result: Result

    def __init__(
        self, sql: str, values: Sequence[object], read: Callable[[list[Row]], Result], *, locks: bool = False
    ) -> None:
        self.sql, self.values, self.read, self.locks = sql, values, read, locks


def send(*statements: Statement[Any], last: bool = False) -> None:
    """Run these in order, in one round trip. If they are the `last` of a transaction, its COMMIT goes with them."""
    if not statements:
        return
    connection = connections[DEFAULT_DB_ALIAS]
    if not connection.in_atomic_block and any(statement.locks for statement in statements):
        raise TransactionManagementError("A statement that takes a lock must run in a transaction.")
    if connection.vendor == "postgresql":
        results = _through_pipeline(connection, statements, commit=last and len(connection.atomic_blocks) == 1)
    else:
        results = _one_by_one(connection, statements)
    for statement, rows in zip(statements, results, strict=True):
        statement.result = statement.read(rows)


def _through_pipeline(
    connection: BaseDatabaseWrapper, statements: Sequence[Statement[Any]], *, commit: bool
) -> list[list[Row]]:
    connection.validate_no_broken_transaction()
    connection.ensure_connection()
    if connection.queries_logged:
        connection.queries_log.extend({"sql": statement.sql, "time": "0"} for statement in statements)
    with connection.wrap_database_errors:
        pipeline = _pipelines.get(connection)
        if not pipeline or pipeline.connection is not connection.connection:
            pipeline = _pipelines[connection] = Pipeline(connection.connection)
        return pipeline.run([(statement.sql, statement.values) for statement in statements], commit=commit)


def _one_by_one(connection: BaseDatabaseWrapper, statements: Sequence[Statement[Any]]) -> list[list[Row]]:
    """SQLite runs in this process, so it has no round trips to save. It stores ids and times as text."""

    def adapt(value: object) -> Any:
        if isinstance(value, datetime):
            return connection.ops.adapt_datetimefield_value(value)
        return value.hex if isinstance(value, UUID) else value

    with connection.cursor() as cursor:
        return [cursor.execute(each.sql, list(map(adapt, each.values))).fetchall() for each in statements]
