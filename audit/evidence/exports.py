"""Handing evidence to someone. Each export is an event that says who took what."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from audit.evidence.archives import stream_archive
from audit.evidence.bundles import Prover, build_bundle, ended_round
from audit.evidence.selection import Selection
from audit.verifier.accounts import EXPORTED
from core.errors import Invalid
from core.events.journal import record
from core.formats import Json
from games.models import Bet
from operators.models import Operator
from wallets.models import Player


class Export(NamedTuple):
    name: str
    content_type: str
    parts: Iterable[bytes]

    def as_download(self) -> StreamingHttpResponse:
        headers = {"Content-Disposition": content_disposition_header(True, self.name)}
        return StreamingHttpResponse(self.parts, content_type=self.content_type, headers=headers)


def export_round(*, round_id: UUID, player: Player | None, actor: str, now: datetime) -> bytes:
    """With no player named: the side of the round's only player or, if it had several, the table's side alone."""
    round = ended_round(round_id)
    players = (
        [player.id]
        if player
        else list(Bet.objects.filter(round=round).values_list("player_id", flat=True).distinct()[:2])
    )
    player_id = players[0] if len(players) == 1 else None
    bundle = build_bundle(round_id=round_id, player_id=player_id, now=now)
    _record(round.operator, {"round": str(round_id), "player": player_id and str(player_id)}, actor, now)
    return bundle


def bundle_name(round_id: UUID) -> str:
    return f"cutcard-round-{round_id}.json"


def export_archive(
    *, selection: Selection, actor: str, now: datetime, on_progress: Callable[[int], None] = lambda done: None
) -> Export:
    if selection.since and selection.until and selection.since >= selection.until:
        raise Invalid({"to": "The period ends before it starts."})
    if selection.player:  # sealed with the rest, it shows the verifier that the player's last events are not cut off
        with transaction.atomic():
            record(selection.player.stream, EXPORTED, {}, actor=actor, now=now)
    prover = Prover(now)
    _record(selection.operator, selection.as_json() | {"with_reasons": selection.with_reasons}, actor, now)
    name = f"cutcard-evidence-{selection.operator.slug}-{now:%Y%m%d-%H%M%S}.zip"
    return Export(name, "application/zip", stream_archive(selection, prover, now=now, on_progress=on_progress))


@transaction.atomic
def _record(operator: Operator, body: Json, actor: str, now: datetime) -> None:
    record(operator.stream, "evidence.exported", body, actor=actor, now=now)
