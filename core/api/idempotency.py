"""Doing a request once, however often and however concurrently it is sent."""

import json
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple, Protocol
from uuid import UUID

from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from core.errors import Refusal
from core.formats import Json, to_json
from core.models import IdempotencyRecord
from core.statements import Prepared, inserts, send
from core.tokens import digest


class Remember(Protocol):
    def __call__(self, answer: Json, write: Callable[..., None] = send, /) -> None:
        """Work calls this inside the transaction that makes its change. `write` gets the statement that stores it."""


class Answer(NamedTuple):
    status: int
    body: str
    repeated: bool


def forget(answer: Json, write: Callable[..., None] = send) -> None:
    """The `Remember` of a caller that never repeats itself."""


def once(
    work: Callable[[Remember], object], *, operator_id: UUID, scope: str, key: str, request: object, now: datetime
) -> Answer:
    """Run the work, or give the first answer to this key again.

    Twins that race both run. The answer's primary key lets one commit, and the other rolls back whole and reads it.
    """
    mine = IdempotencyRecord(
        id=UUID(digest(json.dumps([str(operator_id), scope, key]))[:32]),
        operator_id=operator_id,
        request_digest=digest(json.dumps(request, sort_keys=True)),
        created_at=now,
    )
    if first := _first_answer(mine):
        return first
    try:
        _run(work, mine)
    except IntegrityError:
        if first := _first_answer(mine):
            return first
        raise
    return Answer(mine.status, mine.body, repeated=False)


def _run(work: Callable[[Remember], object], mine: IdempotencyRecord) -> None:
    def store(body: Json, write: Callable[..., None] = send, status: int = 200) -> None:
        mine.status, mine.body = status, to_json(body)
        write(*inserts([mine]))

    try:
        work(store)
    except Refusal as refusal:
        if refusal.may_pass:
            raise
        with transaction.atomic():
            store(refusal.as_problem(), status=refusal.status)


def _first_answer(mine: IdempotencyRecord) -> Answer | None:
    for stored in _stored(mine.pk):
        if stored.request_digest != mine.request_digest:
            detail = "This key was first sent with another body. A new request needs a new key."
            raise Refusal("idempotency_key_reused", detail, status=422, field="Idempotency-Key")
        return Answer(stored.status, stored.body, repeated=True)
    return None


@Prepared
def _stored(answer_id: UUID) -> QuerySet[IdempotencyRecord]:
    return IdempotencyRecord.objects.filter(pk=answer_id)
