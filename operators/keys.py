"""Operator keys."""

from collections.abc import Collection
from datetime import datetime

from django.db import transaction

from events.journal import record
from operators.models import Operator, OperatorKey
from operators.refusals import Refusal
from operators.tokens import digest, new_token


@transaction.atomic
def issue_key(
    *, operator: Operator, label: str, scopes: Collection[str] = OperatorKey.Scope.values, actor: str, now: datetime
) -> str:
    """Returns the key itself, which cannot be read again."""
    secret = new_token("ck")
    key = OperatorKey.objects.create(
        operator=operator, label=label, hint=secret[:9], digest=digest(secret), scopes=sorted(scopes), created_at=now
    )
    record(operator.stream, "key.issued", {"scopes": key.scopes}, actor=actor, now=now, subject=key.id)
    return secret


def find_key(*, secret: str, now: datetime) -> OperatorKey:
    try:
        key = OperatorKey.objects.select_related("operator").get(digest=digest(secret))
    except OperatorKey.DoesNotExist:
        raise Refusal("invalid_key", "This is not an operator key of this server.", status=401) from None
    if key.ends_at and key.ends_at <= now:
        raise Refusal("invalid_key", "This operator key was revoked or has expired.", status=401)
    return key
