"""The base of the routes that need an operator key."""

from typing import ClassVar

from django.conf import settings
from rest_framework.request import Request

from core.api.rates import count_request
from core.api.views import CutcardView
from core.errors import Refusal
from operators.keys import find_key
from operators.models import Operator, OperatorKey


class OperatorView(CutcardView):
    security_scheme = "operatorKey"
    scope: ClassVar[str] = OperatorKey.Scope.READ
    key: OperatorKey
    operator: Operator

    def perform_authentication(self, request: Request) -> None:
        self.key = find_key(secret=self.bearer, address=request.META.get("REMOTE_ADDR", ""), now=self.now)
        self.operator = self.key.operator
        count_request(caller=self.key.actor, rate=settings.KEY_RATE)
        if self.scope not in self.key.scopes:
            raise Refusal("scope_missing", f"This key lacks the scope {self.scope!r}.", status=403)
