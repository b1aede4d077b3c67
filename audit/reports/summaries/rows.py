from datetime import datetime
from typing import Generic, TypeVar

from django.db.models import Model

from audit.reports.days import day_of
from operators.models import Operator

Day = TypeVar("Day", bound=Model)


class SummaryRows(Generic[Day]):
    """The summary rows that one batch of events changes: each is read once and written once."""

    def __init__(self, model: type[Day], operator: Operator) -> None:
        self._model, self._operator = model, operator
        self._rows: dict[tuple[object, ...], Day] = {}

    def get(self, moment: datetime, **key: object) -> Day:
        key |= {"operator_id": self._operator.id, "day": day_of(moment, self._operator)}
        name = tuple(sorted(key.items()))
        if name not in self._rows:
            self._rows[name] = self._model._default_manager.filter(**key).first() or self._model(**key)
        return self._rows[name]

    def save(self) -> None:
        for row in self._rows.values():
            row.save()
