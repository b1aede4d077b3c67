"""An archive for a regulator's request. It is written as it is sent, in memory that does not grow with it."""

import hashlib
import json
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from tempfile import TemporaryFile
from typing import IO

from django.db.models import Exists, OuterRef, Q, QuerySet

from audit.evidence.bundles import Prover, assemble, personal_events, signed
from audit.verifier.archive import ARCHIVE, BUNDLES, EVENTS, MANIFEST
from audit.verifier.files import VERSION
from audit.verifier.sheets import COLUMNS, Sheets
from audit.verifier.shoes import ENDINGS
from events.formats import Json, timestamp, timestamp_or_none
from events.models import Event
from games.models import Bet, Round, Table
from operators.models import Operator
from wallets.models import Player, Transfer

_ROUNDS_AT_ONCE = 200


@dataclass(frozen=True, kw_only=True)
class Selection:
    """The rounds that opened from `since` up to, and not at, `until`."""

    operator: Operator
    player: Player | None = None
    table: Table | None = None
    since: datetime | None = None
    until: datetime | None = None

    def as_json(self) -> Json:
        ids = {name: row and str(row.pk) for name, row in (("player", self.player), ("table", self.table))}
        period = {"from": timestamp_or_none(self.since), "to": timestamp_or_none(self.until)}
        return {"operator": str(self.operator.id)} | ids | period

    def during(self, column: str) -> Q:
        limits = {f"{column}__gte": self.since, f"{column}__lt": self.until}
        return Q(**{name: moment for name, moment in limits.items() if moment})

    @property
    def rounds(self) -> QuerySet[Round]:
        rounds = Round.objects.filter(self.during("opened_at"), operator=self.operator)
        if self.player:
            rounds = rounds.filter(pk__in=Bet.objects.filter(player=self.player).values("round_id"))
        return rounds.filter(table=self.table) if self.table else rounds


class _Outlet:
    """A file that cannot seek, whose bytes are handed on as soon as they are written."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def write(self, part: bytes) -> int:
        self._parts.append(bytes(part))
        return len(part)

    def take(self) -> Iterator[bytes]:
        parts, self._parts = self._parts, []
        yield from filter(None, parts)

    def flush(self) -> None:
        pass

    def close(self) -> None:
        pass


def stream_archive(
    selection: Selection, prover: Prover, *, now: datetime, on_progress: Callable[[int], None]
) -> Iterator[bytes]:
    """The manifest comes last, so an archive that breaks off can never pass for a whole one."""
    outlet, files = _Outlet(), {}
    with ExitStack() as stack, zipfile.ZipFile(outlet, "w", zipfile.ZIP_DEFLATED) as archive:
        drafts = {name: stack.enter_context(TemporaryFile()) for name in COLUMNS}
        sheets = Sheets({name: draft.write for name, draft in drafts.items()})
        members = {
            BUNDLES: _bundles(selection, prover, sheets, on_progress),
            EVENTS: _other_events(selection, prover, sheets),
        }
        for name, parts in (members | {name: _read_back(draft) for name, draft in drafts.items()}).items():
            digest, size = hashlib.sha256(), 0
            with archive.open(_member(name, now), "w", force_zip64=True) as member:
                for part in parts:
                    digest.update(part)
                    size += member.write(part)
                    yield from outlet.take()
            files[name] = {"bytes": size, "sha256": digest.hexdigest()}
        head = {"format": ARCHIVE, "version": VERSION, "selection": selection.as_json(), "created_at": timestamp(now)}
        manifest = signed(head | {"files": files, "checkpoint": prover.checkpoint})
        archive.writestr(_member(MANIFEST, now), json.dumps(manifest, indent=1, ensure_ascii=False) + "\n")
    yield from outlet.take()


def _member(name: str, now: datetime) -> zipfile.ZipInfo:
    member = zipfile.ZipInfo(name, now.timetuple()[:6])
    member.compress_type, member.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
    return member


def _read_back(draft: IO[bytes]) -> Iterator[bytes]:
    draft.seek(0)
    yield from iter(partial(draft.read, 2**16), b"")


def _line(document: Json) -> bytes:
    return json.dumps(document, separators=(",", ":")).encode() + b"\n"


def _bundles(
    selection: Selection, prover: Prover, sheets: Sheets, on_progress: Callable[[int], None]
) -> Iterator[bytes]:
    # One that ended after the checkpoint counts as open. One whose ending is missing goes in, for the verifier to name.
    ending = Event.objects.filter(subject=OuterRef("pk"), kind__in=ENDINGS)
    is_recent = Exists(ending.exclude(leaf__index__lt=prover.size))
    for round in _in_order(selection.rounds.filter(~is_recent, ended_at__isnull=False)):
        player_id = selection.player.id if selection.player else None
        bundle, personal = assemble(round, personal_events(round, player_id), prover)
        if bundle["summary"]:
            sheets.add_round(bundle["summary"], personal)
        yield _line(bundle)
        on_progress(1)


def _in_order(rounds: QuerySet[Round]) -> Iterator[Round]:
    rest = rounds = rounds.select_related("shoe", "second_shoe").order_by("dealt_table_id", "number")
    while batch := list(rest[:_ROUNDS_AT_ONCE]):
        yield from batch
        table, number = batch[-1].dealt_table_id, batch[-1].number
        rest = rounds.filter(Q(dealt_table_id__gt=table) | Q(number__gt=number), dealt_table_id__gte=table)


def _other_events(selection: Selection, prover: Prover, sheets: Sheets) -> Iterator[bytes]:
    for events in _other_queries(selection):
        last = 0
        while ids := list(events.filter(pk__gt=last).order_by("pk").values_list("pk", flat=True)[:_ROUNDS_AT_ONCE]):
            last = ids[-1]
            for event, entry in prover.prove(Event.objects.filter(pk__in=ids).order_by("pk")):
                sheets.add_event(event)
                yield _line(entry)


def _other_queries(selection: Selection) -> Iterable[QuerySet[Event]]:
    """Names, changes of rules and limits up to the period's end, and money that is of no round."""
    operator, player, table = selection.operator, selection.player, selection.table
    of_operator = Event.objects.filter(stream_id=operator.stream.name)
    of_tables = of_operator.filter(subject=table.id) if table else of_operator
    of_players = Event.objects.filter(operator_id=operator.id, stream__name__startswith="player/")
    loose = of_players.filter(selection.during("time"), subject=None, kind__startswith="money.")
    if player:
        of_players, loose = (query.filter(stream_id=player.stream.name) for query in (of_players, loose))
    else:
        concerned = Q(round_id__in=selection.rounds.values("pk"))
        moved = Transfer.objects.filter(
            concerned if table else concerned | selection.during("created_at") & Q(operator=operator)
        )
        of_players = of_players.filter(stream_id__in=moved.values("event__stream_id"))
    in_time = Q(time__lt=selection.until) if selection.until else Q()
    yield of_tables.filter(kind="table.created")
    yield of_players.filter(kind="player.created")
    yield of_tables.filter(in_time, kind__in=["rules.changed", "limits.changed"])
    specials = of_tables.filter(in_time, kind__in=["limits.scheduled", "limits.cancelled"])
    if player:  # not those that were set for another player
        specials = specials.filter(Q(canonical__contains='"player":null') | Q(canonical__contains=str(player.id)))
    yield specials
    for events in (of_operator, of_players):
        yield events.filter(in_time, kind="limit.set")
    if player or not table:
        yield loose
