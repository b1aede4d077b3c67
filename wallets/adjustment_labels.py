"""Naming the dispute that made an adjustment, on pages below the app that keeps disputes."""

from collections.abc import Iterable
from uuid import UUID

from wallets.models import Adjustment


def adjustment_labels(ids: Iterable[UUID]) -> dict[UUID, str]:
    """Return "Refund, dispute 3", "Void" or "Adjustment" for each, in one query. A transfer has the same id."""
    labels = {}
    for id, kind, number in Adjustment.objects.filter(pk__in=ids).values_list("pk", "kind", "disputes__number"):
        label = "Adjustment" if kind == Adjustment.Kind.MANUAL else Adjustment.Kind(kind).label
        labels[id] = f"{label}, dispute {number}" if number else label
    return labels
