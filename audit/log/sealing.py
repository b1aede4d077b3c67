"""Adds new leaves to the Merkle tree, and signs a checkpoint of it."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from django.db import transaction

from audit import models
from audit.log import tree
from audit.log.keys import public_keys, sign
from audit.verifier.differences import Check, Difference
from audit.verifier.merkle import leaf_hash
from audit.verifier.notes import Checkpoint, Key
from core.events.models import Leaf, Sequencer
from core.events.sequencer import log_size, sequence

BATCH = 2000


class Sealed(NamedTuple):
    note: str
    size: int


def seal(*, now: datetime, also_trusting: Sequence[Key] = ()) -> Sealed:
    """Seal every event that has committed, and return the newest checkpoint.

    The key only ever extends what it has signed: a last checkpoint that is not its own, or that the stored tree no
    longer gives, raises a Difference.
    """
    sequence()
    while True:
        sequenced = log_size()
        last = models.Checkpoint.objects.order_by("number").last()
        if last and last.size >= sequenced and _is_current(last):
            return Sealed(last.note, last.size)
        _seal_batch(now, also_trusting)


def _is_current(last: models.Checkpoint) -> bool:
    """Whether exactly the current keys have signed it. Ed25519 signs the same text the same way each time."""
    return sign(last.note.partition("\n\n")[0] + "\n") == last.note


@transaction.atomic
def _seal_batch(now: datetime, also_trusting: Sequence[Key]) -> None:
    sequenced = Sequencer.objects.select_for_update().get_or_create(pk=1)[0].leaves
    keys, size = public_keys(), 0
    if last := models.Checkpoint.objects.order_by("number").last():
        signed = Checkpoint.open(last.note, [*keys, *also_trusting], place=str(last))
        size = signed.size
        if size != last.size or tree.Tree().root(size) != signed.root:
            raise Difference(Check.CHECKPOINT, last, "the stored tree is not the one that was signed")
        if size >= sequenced and _is_current(last):  # another sealer was first
            return
    stop = max(size, min(sequenced, size + BATCH))
    events = Leaf.objects.filter(index__gte=size, index__lt=stop).order_by("index")
    leaves = [leaf_hash(text.encode()) for text in events.values_list("event__canonical", flat=True)]
    if len(leaves) != stop - size:
        raise Difference(Check.CHAIN, f"leaves {size} to {stop - 1}", "an event was removed before it was sealed")
    tree.append(size, leaves)
    note = sign(Checkpoint(keys[0].name, stop, tree.Tree().root(stop)).text)
    models.Checkpoint.objects.create(number=last.number + 1 if last else 1, size=stop, note=note, signed_at=now)
    if not last or not _is_current(last):
        used = [models.LogKey(key=str(key), first_used_at=now) for key in keys]
        models.LogKey.objects.bulk_create(used, ignore_conflicts=True)
