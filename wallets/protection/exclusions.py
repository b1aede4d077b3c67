"""Excluding a player. It starts at once, can only be lengthened, and a player's own is never lifted."""

from datetime import datetime, timedelta

from django.db import transaction

from events.formats import timestamp_or_none
from events.journal import record
from operators.refusals import Invalid, Refusal
from wallets.models import Player
from wallets.protection.limits import COOLING_OFF
from wallets.protection.models import Exclusion, Source
from wallets.protection.policy import require_real
from wallets.protection.revisions import revise_player

MOST_DAYS = 3650
LIFETIME = timedelta(days=150 * 365)


@transaction.atomic
def exclude(
    *, player: Player, source: str, until: datetime | None, reason: str = "", actor: str, now: datetime
) -> None:
    """With no `until`, it has no end. If this source excludes the player for as long already, nothing changes."""
    if until and until <= now:
        raise Invalid({"until": "Must be in the future."})
    if until and until - now > LIFETIME:  # 9999-12-31 stands for no end, and some time zones cannot show it
        until = None
    require_real(player)
    revise_player(player)
    held = player.exclusions.filter(source=source).first()
    if held and (held.ends_at is None or (until and until <= held.ends_at)):
        return
    started_at = held.started_at if held and held.holds_at(now) else now
    exclusion, _ = player.exclusions.update_or_create(
        source=source, defaults={"operator_id": player.operator_id, "started_at": started_at, "ends_at": until}
    )
    _record(exclusion, "exclusion.set", reason, actor, now)


@transaction.atomic
def lift_exclusion(*, player: Player, reason: str = "", actor: str, now: datetime) -> None:
    """End the operator's exclusion a day from now. Repeating it is harmless."""
    revise_player(player)
    held = {exclusion.source: exclusion for exclusion in player.exclusions.all() if exclusion.holds_at(now)}
    if exclusion := held.get(Source.OPERATOR):
        if exclusion.holds_at(now + COOLING_OFF):
            exclusion.ends_at = now + COOLING_OFF
            exclusion.save(update_fields=["ends_at"])
            _record(exclusion, "exclusion.lifted", reason, actor, now)
    elif held:
        raise Refusal("self_exclusion_stands", "The player excluded themselves, which nobody can shorten.")


def _record(exclusion: Exclusion, kind: str, reason: str, actor: str, now: datetime) -> None:
    body = {"source": exclusion.source, "until": timestamp_or_none(exclusion.ends_at), "reason": reason}
    record(exclusion.player.stream, kind, body, actor=actor, now=now, subject=exclusion.id)
