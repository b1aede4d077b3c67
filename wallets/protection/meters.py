"""Reading players' usage in one statement, however long they have played: the saved totals, and the events since."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import F, FilteredRelation, Q, QuerySet
from msgspec import convert

from core.events.journal import Journal
from core.events.kinds import KINDS
from core.events.models import Event
from core.statements import Prepared
from core.unit_of_work import save_now
from operators.models import Operator
from wallets.models import Player
from wallets.protection.models import Meter
from wallets.protection.usage import COUNTED_KINDS, Usage, UsageEvent

MAX_HISTORY = timedelta(days=40)  # a month, and a session that was open when it began


@dataclass
class _Reading:
    meter: Meter
    usage: Usage

    def count(self, number: int, canonical: str) -> None:
        event = json.loads(canonical)
        time, body = datetime.fromisoformat(event["time"]), convert(event["body"], KINDS[event["kind"]].body)
        self.usage.count(UsageEvent(event["kind"], time, event["actor"], event["subject"], body))
        self.meter.position = number


class Meters:
    """The usage of one operator's players, as one transaction sees it. It is exact for those that it has locked."""

    def __init__(self, operator: Operator, journal: Journal) -> None:
        self.operator, self.now = operator, journal.now
        self._journal = journal
        self._readings: dict[UUID, _Reading] = {}

    def read(self, players: Collection[Player]) -> None:
        """Read these players' meters in one statement. A transaction that locks them must do so first."""
        unread = {player.stream.name: player for player in players if player.id not in self._readings}
        found: dict[str, _Reading] = {}
        for meter in _with_events_since(set(unread)):
            if meter.stream_id not in found:
                found[meter.stream_id] = _Reading(meter, Usage.load(meter.usage))
            if meter.next_number:
                found[meter.stream_id].count(meter.next_number, meter.next_event)
        for stream, player in unread.items():
            reading = found.get(stream)
            if not reading or reading.usage.time_zone != self.operator.time_zone:
                reading = self._from_history(player)
            reading.usage.idle_seconds = settings.IDLE_SECONDS
            reading.meter.usage = reading.usage.dump()
            self._readings[player.id] = reading

    def usage(self, player: Player) -> Usage:
        """Return the player's usage now, with the events that this transaction has yet to write."""
        usage, stream = Usage.load(self.meter(player).usage), player.stream.name
        for event, payload in self._journal.unwritten():
            if event.stream_id == stream and event.kind in COUNTED_KINDS:
                usage.count(UsageEvent(event.kind, event.time, event.actor, str(event.subject), payload.body))
        usage.advance(self.now)
        return usage

    def meter(self, player: Player) -> Meter:
        if player.id not in self._readings:
            self.read([player])
        return self._readings[player.id].meter

    def save(self, player: Player, *, review_at: datetime | None) -> None:
        """Store the meter, so that the next reader counts only later events. The player must be locked."""
        meter = self.meter(player)
        meter.review_at = review_at
        save_now([meter])

    def _from_history(self, player: Player) -> _Reading:
        """Build a player's first meter from their events, so that a new limit counts earlier play in its period."""
        events = Event.objects.filter(stream_id=player.stream.name)
        too_old = events.filter(time__lt=self.now - MAX_HISTORY).order_by("-number").values_list("number", flat=True)
        meter = Meter(stream_id=player.stream.name, player_id=player.id, position=too_old.first() or 0)
        reading = _Reading(meter, Usage(self.operator.time_zone, settings.IDLE_SECONDS))
        recent = events.filter(number__gt=meter.position, kind__in=COUNTED_KINDS).order_by("number")
        for number, canonical in recent.values_list("number", "canonical").iterator():
            reading.count(number, canonical)
        return reading


@Prepared
def _with_events_since(streams: set[str]) -> QuerySet[Any]:
    """Find a row for each event that a meter has not counted, or one row with no event."""
    uncounted = Q(stream__events__number__gt=F("position"), stream__events__kind__in=COUNTED_KINDS)
    return (
        Meter.objects.filter(pk__in=streams)
        .alias(since=FilteredRelation("stream__events", condition=uncounted))
        .annotate(next_number=F("since__number"), next_event=F("since__canonical"))
        .order_by("next_number")
    )
