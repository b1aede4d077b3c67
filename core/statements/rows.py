from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from django.db.models import Model
from django.db.models.base import ModelState


class BusyModel(Model):
    """A row that play makes. Given keywords, it does what Django's constructor does, sooner and with no signal."""

    class Meta:
        abstract = True

    def __init__(self, *in_order: Any, **given: Any) -> None:
        blank = _blank(type(self))
        if in_order or not given.keys() <= blank.names:
            super().__init__(*in_order, **given)
            return
        state: Any = ModelState()
        state.fields_cache = linked = {name: given.pop(name) for name in given.keys() & blank.links.keys()}
        values = vars(self)
        values.update(blank.fixed, _state=state, **given)
        for name, row in linked.items():
            values[blank.links[name]] = row and row.pk
        for name, make in blank.made.items():
            if name not in given:
                values[name] = make()


class _Blank(NamedTuple):
    names: set[str]
    fixed: dict[str, object]  # the defaults that are values
    made: dict[str, Callable[[], object]]  # and those that are functions
    links: dict[str, str]  # each foreign key's column


@cache
def _blank(model: type[Model]) -> _Blank:
    fields = model._meta.concrete_fields
    made = {field.attname: field.default for field in fields if field.has_default() and callable(field.default)}
    fixed = {field.attname: field.get_default() for field in fields if field.attname not in made}
    links = {field.name: field.attname for field in fields if field.is_relation}
    return _Blank({*fixed, *made, *links}, fixed, made, links)
