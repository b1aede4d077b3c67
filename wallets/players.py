"""An operator's players."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet

from core.errors import Refusal
from core.events.journal import record
from core.formats import Json, timestamp
from operators.models import Operator
from wallets.event_kinds import PLAYER_CHANGED, PLAYER_CREATED
from wallets.marking import mark_player
from wallets.models import Player, plain_text

_UUID = re.compile(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")


@transaction.atomic
def save_player(
    *, operator: Operator, external_id: str, details: Mapping[str, Any], actor: str, now: datetime
) -> Player:
    """Create the player or change the given details. Those left out stay, so it is safe to call before every launch.

    `details` holds any of the PERSONAL_DETAILS, `is_test` with its `reason`, and `erased`, which can only be false.
    """
    players = players_with_id(operator, external_id).select_for_update(no_key=True)
    if not players.exists():
        with suppress(IntegrityError):  # another request was first
            return _create(operator, external_id, details, actor, now)
    player = players[0]
    if "is_test" in details:
        mark_player(player=player, is_test=details["is_test"], reason=details.get("reason", ""), actor=actor, now=now)
    wanted = {name: details[name] for name in Player.PERSONAL_DETAILS if name in details}
    if player.erased_at:
        wanted = wanted | {"erased_at": None} if "erased" in details else {}
    # The events name what changed and hold no detail, so that details can be erased.
    if changed := sorted(name for name, value in wanted.items() if getattr(player, name) != value):
        for name in changed:
            setattr(player, name, wanted[name])
        player.save(update_fields=changed)
        record(player.stream, PLAYER_CHANGED(changed, player.is_test), actor=actor, now=now)
    return player


@transaction.atomic
def _create(operator: Operator, external_id: str, details: Mapping[str, Any], actor: str, now: datetime) -> Player:
    player = operator.players.create(
        external_id=external_id,
        uuid=_uuid(external_id),
        wallet=Player.Wallet.TRANSFER if operator.wallet == Operator.Wallet.TRANSFER else Player.Wallet.SEAMLESS,
        created_at=now,
        **{name: details[name] for name in (*Player.PERSONAL_DETAILS, "is_test") if name in details},
    )
    record(player.stream, PLAYER_CREATED(external_id, player.is_test), actor=actor, now=now)
    return player


def players_with_id(operator: Operator, external_id: str) -> QuerySet[Player]:
    """Find the players with this id, the best match first. A UUID matches in any case, and the exact case wins."""
    if not (uuid := _uuid(external_id)):
        return operator.players.filter(external_id=external_id)
    return (
        operator.players.filter(uuid=uuid).alias(is_exact=Q(external_id=external_id)).order_by("-is_exact", "is_twin")
    )


def find_player(*, operator: Operator, external_id: str) -> Player:
    if player := players_with_id(operator, external_id).first():
        return player
    detail = f"No player {external_id!r}. Create one with PUT /v1/operator/players/{{player_id}}."
    raise Refusal("player_not_found", detail, status=404, field="player_id")


def search_players(operator: Operator, term: str) -> QuerySet[Player]:
    """Search by a whole id or email, or by any parts of a name, in any case and with or without accents.

    An exact id names one player, so that a choice among several is final.
    """
    if (exact := operator.players.filter(external_id=term)).exists():
        return exact
    named = Q(*(Q(plain_name__contains=word) for word in plain_text(term).replace(",", " ").split()))
    return operator.players.filter(Q(external_id__iexact=term) | Q(email__iexact=term) | named)


def _uuid(external_id: str) -> UUID | None:
    return UUID(external_id) if _UUID.fullmatch(external_id) else None


def balances_of(player: Player) -> dict[str, int]:
    """Return the balance in each of the operator's currencies, and in any other that the player holds."""
    rows = player.known_balances if player.wallet == Player.Wallet.SEAMLESS else player.balances
    return dict.fromkeys(player.operator.currencies, 0) | dict(rows.values_list("currency", "amount"))


def player_json(player: Player) -> Json:
    return {
        "player_id": player.external_id,
        "test": player.is_test,
        "name": player.name,
        "email": player.email,
        "country": player.country,
        "erased": player.erased_at is not None,
        "created_at": timestamp(player.created_at),
    }
