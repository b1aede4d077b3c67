"""A turn's clock, laid out along a line from 0 to 1, which the back office and the letter both draw."""

from datetime import datetime
from typing import NamedTuple

from audit.disputes.narrative.rounds import Turn
from games.translation import Translator
from games.wording import action_label

# A click can come hours late. It is drawn at the end of the line, so that the clock stays readable.
_ROOM_AFTER_DEADLINE = 0.3


class Mark(NamedTuple):
    at: float
    kind: str  # asked, deadline, answer or click
    label: str
    time: str


class Timeline(NamedTuple):
    deadline: float
    marks: list[Mark]
    outages: list[tuple[float, float]]  # each one's start and length


def timeline_of(t: Translator, turn: Turn) -> Timeline | None:
    """Returns None at a table that has no clock."""
    start, decision = turn.asked_at, turn.decision
    if not decision.deadline or decision.deadline <= start:
        return None
    length = (decision.deadline - start) * (1 + _ROOM_AFTER_DEADLINE)

    def place(moment: datetime) -> float:
        return min(1.0, max(0.0, (moment - start) / length))

    def mark(kind: str, moment: datetime, label: str) -> Mark:
        return Mark(place(moment), kind, label, t.clock(moment, since=start))

    marks = [mark("asked", start, t("Asked")), mark("deadline", decision.deadline, t("Deadline"))]
    if not turn.is_auto_played:
        marks.append(mark("answer", decision.time, t("“{action}” accepted", action=action_label(t, decision.action))))
    for click in turn.clicks:
        marks.append(mark("click", click.time, t("“{action}” rejected", action=action_label(t, click.action))))
    spans = [(place(each.start or start), place(each.end) if each.end else 1.0) for each in turn.outages or ()]
    outages = [(first, last - first) for first, last in spans]
    return Timeline(place(decision.deadline), sorted(marks, key=lambda each: each.at), outages)
