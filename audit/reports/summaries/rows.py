from datetime import datetime
from typing import Generic, TypeVar

from audit.reports.days import day_of
from audit.reports.models import MoneyDay, PlayDay
from operators.models import Operator

Day = TypeVar("Day", PlayDay, MoneyDay)


class SummaryRows(Generic[Day]):
    """The summary rows that one batch of events changes: each is read once and written once."""

    def __init__(self, model: type[Day], operator: Operator) -> None:
        self._model: type[Day] = model
        self._operator = operator
        self._rows: dict[tuple[object, ...], Day] = {}

    def get(self, moment: datetime, **key: object) -> Day:
        key |= {"operator_id": self._operator.id, "day": day_of(moment, self._operator)}
        name = tuple(sorted(key.items()))
        if name not in self._rows:
            self._rows[name] = self._model.objects.filter(**key).first() or self._model(**key)
        return self._rows[name]

    def save(self) -> None:
        for row in self._rows.values():
            row.save()
