"""Sending messages. Each webhook with any due has a thread of its own, so one that hangs delays nothing else."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from threading import BoundedSemaphore, Thread
from uuid import UUID

from django.db import connection, transaction
from django.db.models import Exists, OuterRef

from core.outbound import NoReply, post, signature_headers
from core.vault import UnreadableSecret, decrypt
from operators.webhooks.models import Message, Webhook

logger = logging.getLogger(__name__)
Clock = Callable[[], datetime]

CALL_SECONDS = 10
CALLS_AT_ONCE = 16  # to one webhook
LEASE = timedelta(seconds=3 * CALL_SECONDS)  # after which another sender takes over from one that died
REST = timedelta(seconds=5)  # between the single calls that probe a webhook that is failing

_senders = BoundedSemaphore(16)  # each has a database connection


def wake_senders(*, clock: Clock) -> list[Thread]:
    """Returns at once, with the threads that it started."""
    due = Message.objects.filter(webhook=OuterRef("pk"), state=Message.State.PENDING, due_at__lte=clock())
    waiting = Webhook.objects.filter(Exists(due), free_at__lte=clock()).order_by("free_at")
    threads = []
    for webhook_id in waiting.values_list("id", flat=True):
        if _senders.acquire(blocking=False):
            threads.append(Thread(target=_send_on_thread, args=(webhook_id, clock), name="webhook", daemon=True))
            threads[-1].start()
    return threads


def send_due(webhook_id: UUID, *, clock: Clock) -> None:
    """For a lease's length at most, so that other webhooks get a turn."""
    until = clock() + LEASE
    while _send_batch(webhook_id, clock) and clock() < until:
        pass


def wait_after(tries: int) -> timedelta:
    """5 s, 20 s, 80 s and so on, up to an hour."""
    return timedelta(seconds=min(5 * 4 ** min(tries - 1, 5), 3600))


def _send_on_thread(webhook_id: UUID, clock: Clock) -> None:
    try:
        send_due(webhook_id, clock=clock)
    except Exception:
        logger.exception("Could not send the messages of webhook %s", webhook_id)
    finally:
        _senders.release()
        connection.close()


def _send_batch(webhook_id: UUID, clock: Clock) -> bool:
    """Returns whether any was delivered."""
    row, now = Webhook.objects.filter(pk=webhook_id), clock()
    if not row.filter(free_at__lte=now).update(free_at=now + LEASE) or not (webhook := row.first()):
        return False
    due = webhook.messages.filter(state=Message.State.PENDING, due_at__lte=now).order_by("due_at", "id")
    if not (messages := list(due[: 1 if webhook.failing_since else CALLS_AT_ONCE])):
        row.update(free_at=now)
        return False
    with ThreadPoolExecutor(len(messages)) as pool:
        errors = list(pool.map(lambda message: _call(webhook, message, now), messages))

    now = clock()
    for message, error in zip(messages, errors, strict=True):
        message.tries, message.last_error = message.tries + 1, error
        message.state = Message.State.PENDING if error else Message.State.DELIVERED
        message.due_at = now + wait_after(message.tries) if error else None
    with transaction.atomic():
        if all(errors):
            row.update(free_at=now + REST, failing_since=webhook.failing_since or now, last_error=errors[0])
        else:
            row.update(free_at=now, failing_since=None, last_error="")
        Message.objects.bulk_update(messages, ["tries", "last_error", "state", "due_at"])
    return not all(errors)


def _call(webhook: Webhook, message: Message, now: datetime) -> str:
    """What went wrong, or nothing. The answer's body is never kept or shown."""
    body, stored = message.body.encode(), [webhook.encrypted_secret]
    if webhook.old_secret_ends_at and now < webhook.old_secret_ends_at:
        stored.append(webhook.encrypted_old_secret)
    try:
        headers = signature_headers(secrets=list(map(decrypt, stored)), message_id=str(message), body=body, now=now)
        status = post(url=webhook.url, body=body, headers=headers, seconds=CALL_SECONDS).status
    except (NoReply, UnreadableSecret) as error:
        return str(error)[:300]
    return "" if 200 <= status < 300 else f"It answered with status {status}."
