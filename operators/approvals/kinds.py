"""The kinds of change that need a second person."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime

from events.formats import Json
from operators.approvals.models import Approval


@dataclass(frozen=True, kw_only=True)
class Kind:
    """`apply(approval, now)` makes the change in the approval's transaction, as `approval.requested_by`.

    `basis(payload)` gives, as JSON, whatever the asker took for granted. Once it differs, the request is stale. It runs
    in a transaction just before `apply`, so it may lock what it reads.
    """

    name: str
    approvers: Collection[str]
    apply: Callable[[Approval, datetime], object]
    basis: Callable[[Json], object] = lambda payload: None


KINDS: dict[str, Kind] = {}


def register(kind: Kind) -> Kind:
    """From a module that every process imports, as it does each app's admin."""
    KINDS[kind.name] = kind
    return kind
