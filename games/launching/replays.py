"""Links that show one ended round to whoever holds them, for a while. They are signed, so nothing is stored."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from django.conf import settings
from django.core import signing
from django.urls import reverse

from games.models import Bet, Round
from operators.refusals import Refusal

USUAL_MINUTES, MOST_MINUTES = 60, 7 * 24 * 60
_PURPOSE = "cutcard/replay/v1"


class ReplayLink(NamedTuple):
    url: str
    expires_at: datetime


class Replay(NamedTuple):
    round_id: UUID
    player_id: UUID | None
    expires_at: datetime


def replay_link(
    *, round_id: UUID, player_id: UUID | None = None, minutes: int = USUAL_MINUTES, now: datetime
) -> ReplayLink:
    """With a player, it shows their bets alone. The caller must know the round to be its operator's."""
    bets = Bet.objects.filter(round_id=round_id).exclude(status=Bet.Status.TAKEN_BACK)
    if not (bets.filter(player_id=player_id) if player_id else bets).exists():
        raise Refusal("round_not_found", "You have no such round.", status=404, field="id")
    if Round.objects.get(pk=round_id).is_open:
        raise Refusal("round_open", "This round is still being played.", field="id")
    expires_at = (now + timedelta(minutes=minutes)).replace(microsecond=0)
    claims = [round_id.hex, player_id and player_id.hex, int(expires_at.timestamp())]
    token = signing.Signer(salt=_PURPOSE, sep=".").sign_object(claims)
    return ReplayLink(settings.PUBLIC_URL + reverse("replay_link", args=[token]), expires_at)


def read_link(token: str, *, now: datetime) -> Replay:
    try:
        round_id, player_id, expires = signing.Signer(salt=_PURPOSE, sep=".").unsign_object(token)
    except signing.BadSignature:
        raise Refusal("invalid_link", "This is not a whole replay link.", status=404) from None
    if (expires_at := datetime.fromtimestamp(expires, UTC)) <= now:
        raise Refusal("link_expired", "This replay link has expired. Ask for a new one.", status=410)
    return Replay(UUID(round_id), player_id and UUID(player_id), expires_at)
