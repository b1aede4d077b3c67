"""Doing a request once, however often and however concurrently it is sent."""

import json
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from events.formats import Json
from events.statements import Prepared, insert
from operators.models import StoredAnswer
from operators.refusals import Refusal
from operators.tokens import digest

# Work calls this with its answer, inside the transaction that makes its change.
Remember = Callable[[Json], None]


class Answer(NamedTuple):
    status: int
    body: str
    repeated: bool


def forget(answer: Json) -> None:
    """The `Remember` of a caller that never repeats itself."""


def once(
    work: Callable[[Remember], object], *, operator_id: UUID, scope: str, key: str, request: object, now: datetime
) -> Answer:
    """Run the work, or give the first answer to this key again.

    Twins that race both run. The answer's primary key lets one commit, and the other rolls back whole and reads it.
    """
    mine = StoredAnswer(
        id=digest(json.dumps([str(operator_id), scope, key])),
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


def _run(work: Callable[[Remember], object], mine: StoredAnswer) -> None:
    def store(status: int, body: Json) -> None:
        mine.status, mine.body = status, json.dumps(body, separators=(",", ":"))
        insert([mine])

    try:
        work(lambda body: store(200, body))
    except Refusal as refusal:
        # These say nothing about the request itself, which may succeed when it is sent again.
        if refusal.status in (401, 429) or refusal.status >= 500 or refusal.code == "in_progress":
            raise
        with transaction.atomic():
            store(refusal.status, refusal.as_problem())


def _first_answer(mine: StoredAnswer) -> Answer | None:
    for stored in _stored(mine.pk):
        if stored.request_digest != mine.request_digest:
            detail = "This key was first sent with another body. A new request needs a new key."
            raise Refusal("idempotency_key_reused", detail, status=422, field="Idempotency-Key")
        return Answer(stored.status, stored.body, repeated=True)
    return None


@Prepared
def _stored(answer_id: str) -> QuerySet[StoredAnswer]:
    return StoredAnswer.objects.filter(pk=answer_id)
