"""The base of every API view."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, ClassVar
from uuid import UUID

from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.utils import timezone
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.views import APIView

from core.api.idempotency import Remember, once
from core.api.responses import json_response
from core.errors import Invalid, Refusal

MAX_KEY_LENGTH = 255


def bearer_token(authorization: str) -> str:
    scheme, _, token = authorization.strip().partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise Refusal("not_authenticated", "Send `Authorization: Bearer <secret>`.", status=401, field="Authorization")
    return token.strip()


class _AlwaysJSON(DefaultContentNegotiation):
    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class CutcardView(APIView):
    """`now` is the time of everything that the request does. It `arrived_at` earlier, if it waited for a thread."""

    content_negotiation_class = _AlwaysJSON
    security_scheme: ClassVar[str | None] = None
    now: datetime
    arrived_at: datetime

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        self.now = timezone.now()
        noted = request.META.get("asgi.scope", {}).get("extensions", {}).get("cutcard")  # by `config.asgi`
        self.arrived_at = noted["arrived_at"] if noted else self.now
        super().initial(request, *args, **kwargs)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        answer: HttpResponseBase = super().finalize_response(request, response, *args, **kwargs)
        answer.headers.setdefault("Cache-Control", "no-store")
        return answer

    @property
    def bearer(self) -> str:
        return bearer_token(self.request.META.get("HTTP_AUTHORIZATION", ""))

    @property
    def idempotency_key(self) -> str:
        key: str = self.request.META.get("HTTP_IDEMPOTENCY_KEY", "").strip()
        if not key:
            detail = "This header is required. Send a new unique text, and the same one when you retry."
            raise Refusal("idempotency_key_missing", detail, status=400, field="Idempotency-Key")
        if len(key) > MAX_KEY_LENGTH or not (key.isascii() and key.isprintable()):
            raise Invalid({"Idempotency-Key": f"Must be {MAX_KEY_LENGTH} printable ASCII characters at most."})
        return key

    def answer_once(
        self, work: Callable[[Remember], object], *, operator_id: UUID, caller: str = "", path: str = ""
    ) -> HttpResponse:
        """`caller` tells apart the callers within one operator. `path` is for one that has several spellings."""
        answer = once(
            work,
            operator_id=operator_id,
            scope=f"{caller} {path or self.request.path}",
            key=self.idempotency_key,
            request=self.request.data,
            now=self.now,
        )
        response = json_response(answer.body, answer.status)
        if answer.repeated:
            response["Idempotent-Replayed"] = "true"
        return response
