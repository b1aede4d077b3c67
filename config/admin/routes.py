"""The back office's routes, which put the operator into every path that `reverse` gives while a page is served."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from django.urls import URLPattern, URLResolver, get_resolver, get_urlconf, include, path, set_urlconf

from operators.admin.paths import ROOT
from operators.models import Operator

Pattern = URLPattern | URLResolver


class Routes:
    """Gives each page two routes: one whose view is passed `operator_slug`, and one that names no operator."""

    def __init__(self, *, before_login: Sequence[Pattern], pages: Sequence[Pattern]) -> None:
        self._before_login, self._pages = before_login, list(pages)
        self._urlconf = cache(self._build_urlconf)
        self.patterns = [*before_login, path("@<slug:operator_slug>/", include((self._pages, "operator"))), *pages]

    @contextmanager
    def of(self, operator: Operator) -> Iterator[None]:
        """In this block and on this thread, `admin:name` is this operator's page."""
        outer = get_urlconf()
        set_urlconf(self._urlconf(operator.slug))
        try:
            yield
        finally:
            set_urlconf(outer)

    def _build_urlconf(self, slug: str) -> Any:
        """Returns the server's routes, preceded by a back office whose paths contain the slug."""
        office = [*self._before_login, path(f"@{slug}/", include(self._pages))]
        return (path(ROOT, include((office, "admin"))), *get_resolver().url_patterns)
