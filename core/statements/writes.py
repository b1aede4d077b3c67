from collections.abc import Collection, Sequence
from functools import lru_cache, partial
from operator import attrgetter
from typing import Any, NamedTuple

from django.db import DEFAULT_DB_ALIAS
from django.db.models import JSONField, Model

from core.formats import to_json
from core.statements.pipeline import Row
from core.statements.sending import Statement, send

ROWS_IN_ONE_INSERT = 1000  # within either database's limit on the parameters of a statement


class Unsaved(NamedTuple):
    """A foreign key whose row is inserted in the same round trip, so has no id yet. Its `key` columns find it."""

    field: str
    key: tuple[str, ...]


def insert(rows: Collection[Model], *, or_update: tuple[str, ...] = ()) -> None:
    send(*inserts(rows, or_update=or_update))


def inserts(
    rows: Collection[Model], *, or_update: tuple[str, ...] = (), unsaved: Unsaved | None = None
) -> list[Statement[None]]:
    """As `bulk_create`, for rows of one model. Where a row exists already, the fields in `or_update` are written."""
    statements, waiting = [], list(rows)
    while batch := waiting[:ROWS_IN_ONE_INSERT]:
        del waiting[:ROWS_IN_ONE_INSERT]
        table = _table(type(batch[0]), unsaved)
        values = [value for row in batch for value in table.values(row)]
        statements.append(Statement(_insert_sql(table, len(batch), or_update), values, partial(_mark_saved, batch)))
    return statements


class _Table:
    def __init__(self, model: type[Model], unsaved: Unsaved | None) -> None:
        self.meta = model._meta
        link: Any = unsaved and self.meta.get_field(unsaved.field)
        self.fields = [field for field in self.meta.concrete_fields if field not in (self.meta.auto_field, link)]
        self._json = [index for index, field in enumerate(self.fields) if isinstance(field, JSONField)]
        self.marks, names = ["%s"] * len(self.fields), [field.attname for field in self.fields]
        if unsaved:
            found = " AND ".join(f'"{column}" = %s' for column in unsaved.key)
            self.fields.append(link)
            self.marks.append(f'(SELECT "id" FROM "{link.related_model._meta.db_table}" WHERE {found})')
            names += [f"{unsaved.field}.{column}" for column in unsaved.key]
        self._get = attrgetter(*names)

    def values(self, row: Model) -> list[object]:
        values = list(self._get(row))
        for index in self._json:
            values[index] = to_json(values[index])
        return values


_table = lru_cache(_Table)


@lru_cache(maxsize=1024)
def _insert_sql(table: _Table, count: int, or_update: tuple[str, ...]) -> str:
    columns, key = ", ".join(f'"{field.column}"' for field in table.fields), table.meta.pk.column
    rows = ", ".join([f"({', '.join(table.marks)})"] * count)
    sql = f'INSERT INTO "{table.meta.db_table}" ({columns}) VALUES {rows}'
    if updated := [field.column for field in table.fields if field.name in or_update]:
        sql += f' ON CONFLICT ("{key}") DO UPDATE SET '
        sql += ", ".join(f'"{column}" = excluded."{column}"' for column in updated)
    return f'{sql} RETURNING "{key}"' if table.meta.auto_field else sql


def _mark_saved(batch: Sequence[Model], ids: list[Row]) -> None:
    """Where the database gave out ids, it did so in the order of the rows."""
    for row, (row_id,) in zip(batch, sorted(ids), strict=False):
        row.pk = row_id
    for row in batch:
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
