"""The whole audit, from the first event to the last. It only reads."""

from collections.abc import Callable
from dataclasses import dataclass

from audit.integrity import structure
from audit.integrity.events import Counts, check_leaves, check_unsequenced, sealed_size, sequenced_size
from audit.integrity.sums import check_all_sums
from audit.verifier.differences import Difference


@dataclass(frozen=True)
class Audit:
    events: int
    sealed: int
    checkpoints: int
    transfers: int
    difference: Difference | None  # the first break


def verify_audit(*, on_progress: Callable[[int], None] = lambda done: None) -> Audit:
    passed, sealed, waiting = Counts(), 0, 0
    try:
        structure.check_streams()
        waiting = check_unsequenced()
        sealed = sealed_size()
        stop = max(sealed, sequenced_size())
        check_leaves(0, stop, sealed=sealed, passed=passed, on_batch=lambda leaves, _: on_progress(leaves))
        check_all_rows()
    except Difference as difference:
        return Audit(passed.events, min(sealed, passed.events), passed.checkpoints, passed.transfers, difference)
    return Audit(passed.events + waiting, sealed, passed.checkpoints, passed.transfers, None)


def check_all_rows() -> None:
    """Runs the checks that read whole tables, not a range of the log."""
    structure.check_nothing_is_lost()
    structure.check_instances()
    check_all_sums()
