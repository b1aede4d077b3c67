"""Gives each committed event the next place in one order: the feed's cursor, and its leaf in the log."""

from django.db import transaction

from core.events.models import Leaf, Sequencer, Unsequenced

BATCH = 900  # within SQLite's limit on the parameters of one statement


def sequence(*, max_batches: int = 100) -> int:
    """Drain the queue, and return how many events were sequenced.

    Ids are given out before commit, so "id greater than the last" would skip an event that commits late. The queue
    cannot. A stream's events keep their order, since each is inserted only after the one before has committed.
    """
    sequenced = 0
    for _ in range(max_batches):
        if not Unsequenced.objects.exists():
            break
        sequenced += _sequence_batch()
    return sequenced


def log_size() -> int:
    """The number of leaves, which is also the index of the next."""
    return Sequencer.objects.values_list("leaves", flat=True).first() or 0


@transaction.atomic
def _sequence_batch() -> int:
    sequencer, _ = Sequencer.objects.select_for_update().get_or_create(pk=1)
    queued = list(Unsequenced.objects.order_by("pk").values_list("pk", "event__operator_id")[:BATCH])
    Leaf.objects.bulk_create(
        Leaf(index=index, event_id=event_id, operator_id=operator_id)
        for index, (event_id, operator_id) in enumerate(queued, sequencer.leaves)
    )
    Unsequenced.objects.filter(pk__in=[event_id for event_id, _ in queued]).delete()
    sequencer.leaves += len(queued)
    sequencer.save()
    return len(queued)
