"""Turning events into messages. The leaves have no gap and skip no late commit, so each event is met exactly once."""

import json
import logging
from collections import defaultdict
from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, Max, OuterRef

from core.events.models import Event, Leaf
from core.formats import Json, timestamp
from operators.webhooks.kinds import KINDS
from operators.webhooks.models import Message, Webhook

logger = logging.getLogger(__name__)

LEAVES_IN_A_BATCH = 900  # within SQLite's limit on the parameters of one statement
MAX_BATCHES = 50  # for each webhook in one run


def collect_messages(*, now: datetime) -> None:
    unread = Leaf.objects.filter(operator_id=OuterRef("operator_id"), index__gte=OuterRef("next_leaf"))
    for webhook_id in Webhook.objects.filter(Exists(unread)).values_list("id", flat=True):
        try:
            for _ in range(MAX_BATCHES):
                if not _collect_batch(webhook_id, now):
                    break
        except Exception:  # one operator's must not hold up another's
            logger.exception("Could not collect the messages of webhook %s", webhook_id)


def leaf_count() -> int:
    last: int = Leaf.objects.aggregate(last=Max("index", default=-1))["last"]
    return last + 1


def new_message(webhook: Webhook, kind: str, data: Json, *, happened_at: datetime, now: datetime) -> Message:
    body = json.dumps({"type": kind, "timestamp": timestamp(happened_at), "data": data}, separators=(",", ":"))
    return Message(webhook=webhook, kind=kind, body=body, queued_at=now, due_at=now)


@transaction.atomic
def _collect_batch(webhook_id: UUID, now: datetime) -> bool:
    """Returns whether there may be more."""
    if not (webhook := Webhook.objects.select_for_update(no_key=True, skip_locked=True).filter(pk=webhook_id).first()):
        return False
    unread = Leaf.objects.filter(operator_id=webhook.operator_id, index__gte=webhook.next_leaf).order_by("index")
    if not (leaves := list(unread.values_list("index", "event_id")[:LEAVES_IN_A_BATCH])):
        return False
    kinds = KINDS.keys() & (webhook.kinds or KINDS)
    events = list(Event.objects.filter(pk__in=[event_id for _, event_id in leaves], kind__in=kinds).order_by("id"))
    by_kind: dict[str, list[Event]] = defaultdict(list)
    for event in events:
        by_kind[event.kind].append(event)
    data = {event_id: each for kind, some in by_kind.items() for event_id, each in KINDS[kind](some).items()}
    Message.objects.bulk_create(
        new_message(webhook, event.kind, data[event.id], happened_at=event.time, now=now)
        for event in events
        if event.id in data
    )
    webhook.next_leaf = leaves[-1][0] + 1
    webhook.save(update_fields=["next_leaf"])
    return len(leaves) == LEAVES_IN_A_BATCH
