"""Querysets that are compiled once, and whose rows become models without the ORM."""

from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate
from typing import Any, Generic, NamedTuple, TypeVar

import orjson
from django.db import DEFAULT_DB_ALIAS
from django.db.models import Expression, Field, JSONField, Model, QuerySet
from django.db.models.base import ModelState
from django.db.models.query import ModelIterable

from core.statements.pipeline import Row
from core.statements.sending import Statement, send

Found = TypeVar("Found")


class Prepared(Generic[Found]):
    """Decorates a function that builds a queryset from ids, texts, numbers and times, or from sets of them.

    The function gets placeholders, so it may only pass its arguments to `filter`. Calling the result gives the rows:
    models, with what `annotate` and `select_related` (of foreign keys) add, or the tuples of `values_list`.
    """

    def __init__(self, build: Callable[..., QuerySet[Any, Found]]) -> None:
        self._build = build
        self._compiled = lru_cache(maxsize=256)(self._compile)

    def __call__(self, *arguments: object) -> list[Found]:
        if any(isinstance(each, set) and not each for each in arguments):
            return []
        send(statement := self.statement(*arguments))
        return statement.result

    def statement(self, *arguments: object) -> Statement[list[Found]]:
        """Return the query unsent, so that it can share a round trip with others. No set may be empty."""
        query = self._compiled(tuple([len(each) if isinstance(each, set) else None for each in arguments]))
        given = [value for each in arguments for value in (each if isinstance(each, set) else [each])]
        values = [given[each.position] if type(each) is _Slot else each for each in query.parameters]
        return Statement(query.sql, values, query.read, locks=query.locks)

    def _compile(self, sizes: tuple[int | None, ...]) -> "_Query":
        starts = accumulate((size or 1 for size in sizes), initial=0)
        return _Query(self._build(*map(_Placeholder, starts, sizes)))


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


class _Query:
    def __init__(self, queryset: QuerySet[Any, Any]) -> None:
        compiler: Any = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self.sql, self.parameters = compiler.as_sql()
        self._connection = compiler.connection  # converters read only its settings
        self.locks = queryset.query.select_for_update
        columns = [column for column, _, _ in compiler.select]
        self._converters = [
            (index, _load_json if isinstance(column.output_field, JSONField) else convert, column)
            for index, (converters, column) in compiler.get_converters(columns).items()
            for convert in converters
        ]
        self._shape = _Shape(compiler.klass_info, columns) if queryset._iterable_class is ModelIterable else None
        self._annotations: dict[str, int] = compiler.annotation_col_map

    def read(self, rows: list[Row]) -> list[Any]:
        if not self._shape and not self._converters:
            return rows
        found: list[Any] = []
        for row in map(list, rows):
            for index, convert, column in self._converters:
                row[index] = convert(row[index], column, self._connection)
            if self._shape:
                found.append(self._shape.instance(row))
                vars(found[-1]).update({name: row[index] for name, index in self._annotations.items()})
            else:
                found.append(tuple(row))
        return found


def _load_json(text: str | None, *_: object) -> Any:
    return text and orjson.loads(text)


class _Shape:
    """Where a model's columns are in a row, and those of the models that are joined to it."""

    def __init__(self, info: dict[str, Any], columns: list[Any]) -> None:
        own = info["select_fields"]
        self._model, self._columns = info["model"], slice(own[0], own[-1] + 1)
        self._names = [columns[index].target.attname for index in own]
        self._key = own[self._names.index(self._model._meta.pk.attname)]
        self._joined = {each["field"].name: _Shape(each, columns) for each in info.get("related_klass_infos", ())}

    def instance(self, row: list[Any]) -> Model | None:
        """Build the model as unpickling does, which is far faster than its constructor."""
        if row[self._key] is None:
            return None
        state: Any = ModelState()
        state.adding, state.db = False, DEFAULT_DB_ALIAS
        state.fields_cache = {name: shape.instance(row) for name, shape in self._joined.items()}
        instance: Model = self._model.__new__(self._model)
        vars(instance).update(zip(self._names, row[self._columns], strict=True), _state=state)
        return instance
