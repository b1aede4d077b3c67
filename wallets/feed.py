"""An operator's transfers, oldest first, in the sequencer's order: a reader who keeps the cursor misses none."""

from datetime import datetime

from django.db.models import F

from core.events.sequencer import sequence
from core.formats import Json, timestamp
from operators.models import Operator
from wallets.models import Player, Transfer


def read_feed(
    *,
    operator: Operator,
    after: int | None,
    limit: int,
    player: Player | None = None,
    kind: str | None = None,
    reference: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
) -> list[tuple[int, Json]]:
    """Return each transfer with its position in the feed."""
    sequence(max_batches=2)  # so that a caller finds what it has just done, without waiting for the worker
    filters = {
        "event__leaf__index__gt": after,
        "player": player,
        "kind": kind,
        "reference": reference,
        "created_at__gte": since,
        "created_at__lt": until,
    }
    transfers = (
        Transfer.objects.filter(event__leaf__operator_id=operator.id)
        .filter(**{key: value for key, value in filters.items() if value is not None})
        .exclude(player__wallet=Player.Wallet.FUN)
        .select_related("player")
        .annotate(position=F("event__leaf__index"))
        .order_by("position")
    )
    return [
        (each.position, transfer_json(each, each.player, test=each.player.was_test_at(each.event_id)))
        for each in transfers[:limit]
    ]


def transfer_json(transfer: Transfer, player: Player, *, test: bool) -> Json:
    return {
        "id": str(transfer.id),
        "kind": transfer.kind,
        "player_id": player.external_id,
        "test": test,
        "currency": transfer.currency,
        "amount": abs(transfer.amount),
        "change": transfer.amount,
        "balance": transfer.balance_after,
        "reference": transfer.reference or None,
        "round": str(transfer.round_id) if transfer.round_id else None,
        "bet": str(transfer.bet_id) if transfer.bet_id else None,
        "created_at": timestamp(transfer.created_at),
    }
