"""Significant events and alterations: who did what, when and why, with the old value and the new."""

import json

from django.db.models import QuerySet

from audit.reports.kinds.base import Column, Row, Type, in_words
from audit.reports.kinds.listing import Listing
from audit.reports.models import SignificantEvent
from audit.reports.selection import Selection
from operators.admin.display import actor_name

# The rest of a player's stream is everyday play.
_OF_PLAYERS = ("limit", "exclusion", "player.changed", "player.erased", "player.excluded")


def is_significant(stream: str, kind: str) -> bool:
    return stream.startswith("operator/") or (stream.startswith("player/") and kind.startswith(_OF_PLAYERS))


class SignificantEvents(Listing):
    name = "significant-events"
    title = "Significant events"
    icon = "flag"
    about = "Logins, changes of rules, limits, roles and keys, adjustments, voids, large wins, stops and exports."
    filters = ()
    columns = (
        Column("time", "Time", Type.MOMENT),
        Column("kind", "Event code", Type.TEXT),
        Column("what", "Event", Type.TEXT),
        Column("actor", "Actor code", Type.TEXT),
        Column("who", "Who", Type.TEXT),
        Column("reason", "Why", Type.TEXT),
    )
    brief = ("time", "what", "who", "reason")
    time_field = "time"
    lookups = {"time": "time"} | {name: f"event__{name}" for name in ("kind", "actor", "canonical")}

    def found(self, selection: Selection) -> QuerySet[SignificantEvent]:
        return SignificantEvent.objects.filter(time__gte=selection.start, time__lt=selection.end, **selection.lookups())

    def complete(self, rows: list[Row], selection: Selection) -> None:
        names = {actor: actor_name(actor) for actor in {row["actor"] for row in rows}}
        for row in rows:
            reason = json.loads(row["canonical"])["body"].get("reason", "")
            row |= {"what": in_words(row["kind"].replace(".", " ")), "who": names[row["actor"]], "reason": reason}
