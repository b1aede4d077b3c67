"""Paging, filters and search that cost the same however long the list is."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.contrib.admin.utils import get_fields_from_path
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import Model, Q
from django.http import HttpRequest
from django.utils.functional import cached_property

MOST_PAGES = 200


class UncountedPaginator(Paginator[Any]):
    """Looks only far enough to know whether there is a page after this one."""

    template_name = "office/paging.html"

    def __init__(self, rows: Any, per_page: int, *, page: str) -> None:
        super().__init__(rows, per_page)
        self.rows = rows
        self.reach = per_page * min(int(page[:9]) if page.isdecimal() else 1, MOST_PAGES)

    @cached_property
    def count(self) -> int:
        return len(self.rows.values_list("pk")[: self.reach + 1])


class ScopedRelatedFilter(admin.RelatedFieldListFilter):
    """Offers only the rows that this staff member could open."""

    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[tuple[Any, str]]:
        rows = model_admin.admin_site.get_model_admin(field.related_model).get_queryset(request)
        return [(row.pk, str(row)) for row in rows]

    def has_output(self) -> bool:
        return True  # Django ignores the value of a filter that has only one choice


def matching(model: type[Model], search_fields: Iterable[str], term: str) -> Q:
    """Django would cast an `__exact` column to text, and so miss its index."""
    found = Q(pk__in=[])
    for name in search_fields:
        if not name.endswith("__exact"):
            found |= Q(**{f"{name}__icontains": term})
            continue
        field: Any = get_fields_from_path(model, name.removesuffix("__exact"))[-1]
        try:
            found |= Q(**{name: field.to_python(term)})
        except ValidationError:
            continue
    return found
