"""Exports bundles and archives. Each export is an event that says who took what."""

import json
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from audit.event_kinds import ARCHIVE_EXPORTED, EVIDENCE_EXPORTED
from audit.evidence.archives import stream_archive
from audit.evidence.bundles import Prover, build_bundle, ended_round
from audit.evidence.checks import alert_if_broken, check_bundle, check_records
from audit.evidence.selection import Selection
from core.errors import Invalid, Refusal
from core.events.journal import record
from core.events.kinds import Body, Payload
from operators.models import Operator
from wallets.models import Player


class Export(NamedTuple):
    name: str
    content_type: str
    parts: Iterable[bytes]

    def as_download(self) -> StreamingHttpResponse:
        headers = {"Content-Disposition": content_disposition_header(True, self.name)}
        return StreamingHttpResponse(self.parts, content_type=self.content_type, headers=headers)


class RoundExport(NamedTuple):
    content: bytes
    failures: list[str]


def export_round(
    *, round_id: UUID, player: Player | None, refuse_failed: bool = False, actor: str, now: datetime
) -> RoundExport:
    """If no player is named, the bundle has the events of the round's only player, or else the table's alone."""
    round = ended_round(round_id)
    bets = round.bets.filter(player=player) if player else round.bets.all()
    players = list(bets.order_by().values_list("player_id", flat=True).distinct()[:2])
    if player and not players:
        raise Refusal("player_not_in_round", "This player had no bet in this round.", status=404, field="player_id")
    player_id = players[0] if len(players) == 1 else None
    with alert_if_broken(round.operator, now):
        content = build_bundle(round_id=round_id, player_id=player_id, now=now)
    failures = check_bundle(round.id, json.loads(content), now) or check_records([round.id], now)
    if failures and refuse_failed:
        raise Invalid({"round": f"This round fails its checks ({failures[0]}). An alert has been raised."})
    _record(round.operator, EVIDENCE_EXPORTED(player_id, round=round_id), actor, now)
    return RoundExport(content, failures)


def export_archive(
    *, selection: Selection, actor: str, now: datetime, on_progress: Callable[[int], None] = lambda done: None
) -> Export:
    if selection.since and selection.until and selection.since >= selection.until:
        raise Invalid({"to": "The period ends before it starts."})
    if selection.with_reasons and selection.table and not selection.player:
        raise Invalid({"with_reasons": "A table's archive has no exclusions. Name a player, or leave the table out."})
    if selection.player:  # sealed with the rest, it shows the verifier that the player's last events are not cut off
        with transaction.atomic():
            record(selection.player.stream, ARCHIVE_EXPORTED(), actor=actor, now=now)
    with alert_if_broken(selection.operator, now):
        prover = Prover(now)
    player, table = (row.id if row else None for row in (selection.player, selection.table))
    operator, period = selection.operator, (selection.since, selection.until)
    _record(operator, EVIDENCE_EXPORTED(player, None, operator.id, table, *period, selection.with_reasons), actor, now)
    name = f"cutcard-evidence-{selection.operator.slug}-{now:%Y%m%d-%H%M%S}.zip"
    return Export(name, "application/zip", stream_archive(selection, prover, now=now, on_progress=on_progress))


@transaction.atomic
def _record(operator: Operator, payload: Payload[Body], actor: str, now: datetime) -> None:
    record(operator.stream, payload, actor=actor, now=now)
