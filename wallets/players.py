"""An operator's players."""

from collections.abc import Mapping
from datetime import datetime

from django.db import transaction

from events.formats import Json, timestamp
from events.journal import record
from operators.models import Operator
from operators.refusals import Refusal
from wallets.models import Player


@transaction.atomic
def save_player(
    *, operator: Operator, external_id: str, details: Mapping[str, object], actor: str, now: datetime
) -> Player:
    """Create the player or change the given details. Those left out stay, so it is safe to call before every launch."""
    wallet = Player.Wallet.TRANSFER if operator.wallet == Operator.Wallet.TRANSFER else Player.Wallet.SEAMLESS
    player, created = Player.objects.select_for_update(no_key=True).get_or_create(
        operator=operator, external_id=external_id, defaults={**details, "wallet": wallet, "created_at": now}
    )
    # The events name what changed and hold no detail, so that details can be erased.
    if created:
        body = {"player_id": external_id, "test": player.is_test}
        record(player.stream, "player.created", body, actor=actor, now=now)
    elif changed := sorted(key for key, value in details.items() if getattr(player, key) != value):
        for key in changed:
            setattr(player, key, details[key])
        player.save(update_fields=changed)
        record(player.stream, "player.changed", {"fields": changed, "test": player.is_test}, actor=actor, now=now)
    return player


def find_player(*, operator: Operator, external_id: str) -> Player:
    try:
        return operator.players.get(external_id=external_id)
    except Player.DoesNotExist:
        detail = f"No player {external_id!r}. Create one with PUT /v1/operator/players/{{player_id}}."
        raise Refusal("player_not_found", detail, status=404, field="player_id") from None


def balances_of(player: Player) -> dict[str, int]:
    """Each of the operator's currencies, and any other that the player holds."""
    rows = player.known_balances if player.wallet == Player.Wallet.SEAMLESS else player.balances
    return dict.fromkeys(player.operator.currencies, 0) | dict(rows.values_list("currency", "amount"))


def player_json(player: Player) -> Json:
    return {
        "player_id": player.external_id,
        "test": player.is_test,
        "name": player.name,
        "email": player.email,
        "country": player.country,
        "created_at": timestamp(player.created_at),
    }
