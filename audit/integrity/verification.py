"""The whole audit, from the first event to the last. It only reads."""

from collections.abc import Callable
from dataclasses import dataclass

from audit.integrity import structure
from audit.integrity.sums import check_all_sums
from audit.integrity.walk import Stretch, placed_size, sealed_size, walk_leaves, walk_queue
from audit.verifier.differences import Difference


@dataclass(frozen=True)
class Audit:
    events: int
    sealed: int
    checkpoints: int
    transfers: int
    difference: Difference | None  # the first break


def verify_audit(*, on_progress: Callable[[int], None] = lambda done: None) -> Audit:
    passed, sealed, waiting = Stretch(), 0, 0
    try:
        structure.check_streams()
        waiting = walk_queue()
        sealed = sealed_size()
        stop = max(sealed, placed_size())
        walk_leaves(0, stop, sealed=sealed, passed=passed, on_batch=lambda leaves, _: on_progress(leaves))
        check_whole()
    except Difference as difference:
        return Audit(passed.events, min(sealed, passed.events), passed.checkpoints, passed.transfers, difference)
    return Audit(passed.events + waiting, sealed, passed.checkpoints, passed.transfers, None)


def check_whole() -> None:
    structure.check_nothing_is_lost()
    structure.check_instances()
    check_all_sums()
