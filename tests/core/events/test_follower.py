"""The mechanism that every reader of the log shares, tried on the position of the summaries."""

from functools import partial

import pytest
from django.db import transaction
from django.utils import timezone

from audit.models import IntegrityCheck
from audit.reports.models import Position, SignificantEvent
from core.events.journal import record
from core.events.models import Event, Leaf
from core.events.sequencer import log_size, sequence
from tests.rig.events import undeclared
from tests.rig.forgery import erase
from tests.rig.races import at_once


@pytest.fixture
def own(casino, rival):
    """The ids of the casino's events, in a log that has the rival's between them."""
    with transaction.atomic():
        for each in [casino, rival, rival] * 10:
            record(each.operator.stream, undeclared("test"), actor="server", now=timezone.now())
    sequence()
    Position.objects.create(operator=casino.operator)
    return list(Event.objects.filter(operator_id=casino.operator.id).order_by("pk").values_list("pk", flat=True))


def follow(write, position=None, **options):
    position = position or Position.objects.get()
    for batch in position.batches(size=3, **options):
        position.advance(batch.stop, partial(write, [event.pk for event in batch.events]))


def test_a_follower_reads_its_own_events_in_order_and_goes_on_where_it_stopped(own):
    read = []
    follow(read.append, max_batches=2)
    assert read == [own[:3], own[3:6]]
    follow(read.append, stop=Leaf.objects.get(event=own[7]).index)
    assert read[2:] == [[own[6]]] and Position.behind().exists()
    follow(read.append)
    assert [pk for batch in read for pk in batch] == own and not Position.behind().exists()


def test_a_write_that_fails_leaves_nothing_and_its_batch_is_read_again(casino, own):
    def fail(ids):
        SignificantEvent.objects.create(event_id=ids[0], operator=casino.operator, time=timezone.now())
        raise KeyError

    position, read = Position.objects.get(), []
    with pytest.raises(KeyError):
        follow(fail, position)
    follow(read.extend, position)
    assert read == own and not SignificantEvent.objects.exists()


def test_a_follower_that_was_overtaken_writes_nothing_twice_and_reaches_the_end(own):
    stale, read = Position.objects.get(), []
    follow(read.extend, max_batches=2)
    follow(read.extend, stale)
    assert read == own


def test_followers_that_race_write_each_event_once_and_in_order(transactional_db, own):
    read = []
    at_once(*[partial(follow, read.extend)] * 6)
    assert read == own


def test_batches_cover_every_index_up_to_the_stop_even_where_leaves_were_removed(own):
    size, everything, covered = log_size(), IntegrityCheck.objects.create(scope="new"), []
    erase(Leaf.objects.filter(index__in=[0, 7, size - 1]))
    for batch in everything.batches(size=5, stop=size):
        assert batch.events.count() <= 5
        everything.advance(batch.stop, partial(covered.extend, range(batch.start, batch.stop)))
    assert covered == list(range(size))
