"""Refusals, in a form that the API, the back office and the commands can each show."""

from collections.abc import Mapping
from http import HTTPStatus

from core.formats import Json


class Refusal(Exception):
    """Refuses a request, which then changes nothing. `code` is stable, and `docs/api.md` lists them all."""

    def __init__(self, code: str, detail: str, *, status: int = 409, field: str | None = None) -> None:
        self.code = code
        self.status = status
        self.fields = {field: detail} if field else {}
        self.detail = f"{field}: {detail}" if field else detail
        super().__init__(self.detail)

    @property
    def is_transient(self) -> bool:
        """Whether the same request may succeed when it is sent again, so that this refusal must not be replayed."""
        return self.status in (401, 429) or self.status >= 500

    def as_problem(self) -> Json:
        return {
            "type": "about:blank",
            "title": HTTPStatus(self.status).phrase,
            "status": self.status,
            "code": self.code,
            "detail": self.detail,
            "errors": [{"field": field, "detail": detail} for field, detail in self.fields.items()],
        }


class InProgress(Refusal):
    is_transient = True

    def __init__(self, detail: str) -> None:
        super().__init__("in_progress", detail)


class Invalid(Refusal):
    """Refuses input that is wrong whatever the current state. `fields` maps each field to its fault."""

    def __init__(self, fields: Mapping[str, str]) -> None:
        detail = " ".join(f"{field}: {fault}" for field, fault in fields.items())
        super().__init__("invalid_request", detail, status=400)
        self.fields = dict(fields)
