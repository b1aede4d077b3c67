"""The mechanism that every queue shares, tried on the table of a job's parts."""

import signal
from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from core.jobs.models import Part
from core.jobs.queue import Backoff, LeaseLost, claim
from tests.rig.installation import Installation
from tests.rig.races import at_once

LEASE = timedelta(minutes=10)
SECOND = timedelta(seconds=1)

CLAIM_AND_DIE = f"""
import datetime, os, signal
from django.utils import timezone
from core.jobs.models import Part
from core.jobs.queue import claim

assert claim(Part.objects.all(), duration={LEASE!r}, now=timezone.now())
os.kill(os.getpid(), signal.SIGKILL)
"""


def add(count=1):
    now = timezone.now()
    return [Part.objects.create(job=uuid4(), arguments={}, due_at=now, wanted_until=now).pk for _ in range(count)]


def claim_next(now=None, order="pk"):
    return claim(Part.objects.order_by(order), duration=LEASE, now=now or timezone.now())


def test_a_queue_chooses_its_order_and_only_what_is_due_is_claimed(db):
    first, second, later = add(3)
    Part.objects.filter(pk=later).update(due_at=timezone.now() + LEASE)
    assert [claim_next(order="-pk").item.pk for _ in range(2)] == [second, first]
    assert claim_next() is None


def test_workers_that_race_claim_each_item_once(transactional_db):
    def work():
        claimed = []
        while lease := claim_next():
            claimed.append(lease.item.pk)
            lease.finish(outcome={"result": 1})
        return claimed

    added = add(60)
    assert sorted(pk for claimed in at_once(*[work] * 6) for pk in claimed) == added
    assert set(Part.objects.values_list("tries", "due_at")) == {(1, None)}


@pytest.mark.postgresql
def test_a_worker_does_not_wait_for_an_item_that_another_is_claiming(transactional_db):
    first, second = add(2)
    with transaction.atomic():
        assert claim_next().item.pk == first
        assert at_once(lambda: claim_next().item.pk) == [second]


def test_the_item_of_a_killed_worker_goes_to_one_other_when_its_lease_ends(transactional_db, tmp_path):
    add()
    with Installation(tmp_path, "tests") as site:
        site.command("shell", "--no-imports", "-c", CLAIM_AND_DIE, exits=-signal.SIGKILL)
    lease_end = Part.objects.get().due_at
    assert claim_next() is claim_next(lease_end - SECOND) is None
    [lease] = filter(None, at_once(*[lambda: claim_next(lease_end)] * 4))
    assert lease.item.tries == 2


def test_a_renewed_lease_is_kept_and_one_that_was_taken_over_writes_nothing(db):
    add()
    now = timezone.now()
    stalled = claim_next(now)
    stalled.renew(now + SECOND)
    stalled.renew(now + LEASE)
    assert claim_next(now + 2 * LEASE - SECOND) is None
    successor = claim_next(now + 2 * LEASE)
    with pytest.raises(LeaseLost):
        stalled.renew(now, task="late")
    stalled.release(now, task="late")
    stalled.finish(task="late")
    assert Part.objects.values_list("task", "due_at").get() == ("", now + 3 * LEASE)
    successor.finish(task="done")
    assert claim_next(now + 99 * LEASE) is None


def test_a_released_item_waits_longer_after_each_try(db):
    add()
    now, backoff = timezone.now(), Backoff(min_seconds=5, max_seconds=100, factor=4)
    for seconds in (5, 20, 80, 100, 100):
        claim_next(now).release(now, backoff)
        now += seconds * SECOND
        assert claim_next(now - SECOND) is None
    claim_next(now).release(now)
    assert claim_next(now).item.tries == 7


@given(tries=st.integers(1, 2**31))
def test_jitter_shortens_a_wait_by_no_more_than_its_share(tries):
    full = Backoff(min_seconds=1, max_seconds=60).after(tries)
    waits = {Backoff(min_seconds=1, max_seconds=60, jitter=0.5).after(tries) for _ in range(10)}
    assert len(waits) > 1 and full / 2 <= min(waits) and max(waits) <= full <= 60 * SECOND
