"""The side that waits."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any
from uuid import uuid4

from celery import Task
from django.utils import timezone
from kombu.exceptions import OperationalError

from core.errors import Refusal
from core.formats import Json
from core.jobs.models import Part
from core.jobs.tasks import do_parts
from core.jobs.working import LEASE, untaken

MAX_PARTS_OUT = 256
PATIENCE_SECONDS = 30.0
POLL_SECONDS = 0.2
MAX_CALLS_A_POLL = 4  # a busy worker drops a call, and an idle one may get the next


def spread(work: "Task[..., Any]", parts: Iterable[Json]) -> Iterator[Any]:
    """Yield the result of `work(**part)` for each part, in their order. Arguments and results are JSON.

    A part may be run twice, so it should change nothing. A worker's process takes one at a time.
    """
    job, waiting, out = uuid4(), iter(parts), deque[int]()
    rows = Part.objects.filter(job=job)
    Part.objects.filter(wanted_until__lt=timezone.now() - 100 * LEASE).delete()  # of commands that were killed
    heard_at = time.monotonic()
    try:
        while True:
            now = timezone.now()
            rows.filter(wanted_until__lt=now + LEASE / 2).update(wanted_until=now + LEASE)
            new = islice(waiting, MAX_PARTS_OUT - len(out))
            made = [Part(job=job, task=work.name, arguments=part, wanted_until=now + LEASE) for part in new]
            out.extend(part.pk for part in Part.objects.bulk_create(made))
            if not out:
                return
            done = dict(rows.filter(outcome__isnull=False).values_list("pk", "outcome"))
            while out and out[0] in done:
                rows.filter(pk=out[0]).delete()
                yield _result(done[out.popleft()])
            if done or Part.objects.filter(taken_until__gt=now, outcome__isnull=True).exists():
                heard_at = time.monotonic()
            elif time.monotonic() - heard_at > PATIENCE_SECONDS:
                detail = f"No worker took the work in {PATIENCE_SECONDS:g} s. Start one on this database and broker."
                raise Refusal("no_worker", detail)
            for _ in untaken(now).filter(job=job).values("pk")[:MAX_CALLS_A_POLL]:
                _call_a_worker()
            time.sleep(POLL_SECONDS)
    finally:
        rows.delete()


def _result(outcome: Any) -> Any:
    if "error" in outcome:
        raise Refusal("part_failed", f"A part of the work failed with {outcome['error']}. The worker's log says more.")
    return outcome["result"]


def _call_a_worker() -> None:
    try:
        do_parts.apply_async(retry=False)
    except OperationalError:  # the broker is down; the next call may find it back
        time.sleep(1)
