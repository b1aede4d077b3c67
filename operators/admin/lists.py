"""Paging, filters and search that cost the same however long the list is."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.contrib.admin.utils import get_fields_from_path
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import Model, Q
from django.http import HttpRequest
from django.utils import timezone
from django.utils.functional import cached_property

MAX_PAGES = 200


class UncountedPaginator(Paginator[Any]):
    """Counts only far enough to know whether there is a page after this one."""

    template_name = "office/paging.html"

    def __init__(self, rows: Any, per_page: int, *, page: str) -> None:
        super().__init__(rows, per_page)
        self.rows = rows
        self.reach = per_page * min(int(page[:9]) if page.isdecimal() else 1, MAX_PAGES)

    @cached_property
    def count(self) -> int:
        return len(self.rows.values_list("pk")[: self.reach + 1])


class ScopedRelatedFilter(admin.RelatedFieldListFilter):
    """Offers only the rows that this staff member could open."""

    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[Any]:
        rows = model_admin.admin_site.get_model_admin(field.related_model).get_queryset(request)
        return [(row.pk, str(row)) for row in rows]

    def has_output(self) -> bool:
        return True  # Django ignores the value of a filter that has only one choice


class DaysFilter(admin.DateFieldListFilter):
    """Filters by a range of whole days in the operator's time zone. Use it as `("field", DaysFilter)`."""

    template = "office/days.html"

    def __init__(self, field: Any, request: HttpRequest, params: Any, model: Any, model_admin: Any, field_path: str):
        self.names = (f"{field_path}_from", f"{field_path}_to")
        self.days = [params.pop(name, [""])[-1] for name in self.names]
        super().__init__(field, request, params, model, model_admin, field_path)

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        for text, comparison, days_on in zip(self.days, ("gte", "lt"), (0, 1), strict=True):
            try:
                if text:
                    midnight = datetime.combine(date.fromisoformat(text) + timedelta(days=days_on), time())
                    start = timezone.make_aware(midnight).astimezone(UTC)
                    queryset = queryset.filter(**{f"{self.field_path}__{comparison}": start})
            except (ValueError, OverflowError) as error:
                raise IncorrectLookupParameters(error) from None
        return super().queryset(request, queryset)

    def choices(self, changelist: Any) -> Any:
        kept = {name: value for name, value in changelist.params.items() if not name.startswith(self.field_path)}
        yield {"kept": kept, "inputs": zip(("From", "To"), self.names, self.days, strict=True)}


def matching(model: type[Model], search_fields: Iterable[str], term: str) -> Q:
    """Builds a search condition. Django's own would cast an `__exact` column to text, and so miss its index."""
    found = Q(pk__in=[])
    for name in search_fields:
        if not name.endswith("__exact"):
            found |= Q(**{name if name.endswith("__iexact") else f"{name}__icontains": term})
            continue
        field: Any = get_fields_from_path(model, name.removesuffix("__exact"))[-1]
        try:
            found |= Q(**{name: field.to_python(term)})
        except ValidationError:
            continue
    return found
