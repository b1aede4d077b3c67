"""A question's clock, laid out along a line from 0 to 1, for whoever draws it."""

from datetime import datetime
from typing import NamedTuple

from audit.disputes.telling.account import Question
from audit.disputes.telling.voice import Voice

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


def timeline_of(say: Voice, question: Question) -> Timeline | None:
    """None at a table that has no clock."""
    start, answer = question.asked_at, question.answer
    if not answer.deadline or answer.deadline <= start:
        return None
    length = (answer.deadline - start) * (1 + _ROOM_AFTER_DEADLINE)

    def place(moment: datetime) -> float:
        return min(1.0, max(0.0, (moment - start) / length))

    def mark(kind: str, moment: datetime, action: str | None = None) -> Mark:
        label = say(f"timeline.{kind}", action=action and say.action(action))
        return Mark(place(moment), kind, label, say.clock(moment, since=start))

    marks = [mark("asked", start), mark("deadline", answer.deadline)]
    if not question.by_server:
        marks.append(mark("answer", answer.time, answer.action))
    marks += [mark("click", click.time, click.action) for click in question.clicks]
    spans = [(place(each.start or start), place(each.end) if each.end else 1.0) for each in question.outages or ()]
    outages = [(first, last - first) for first, last in spans]
    return Timeline(place(answer.deadline), sorted(marks, key=lambda each: each.at), outages)
