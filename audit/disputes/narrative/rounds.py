"""One player's side of a round: the replay's steps, and each of the player's turns against its clock."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q

from audit.replay.story import replay_story
from audit.verifier.story import BetPicture, HandPicture, Picture, Step, Story
from games.event_kinds import CARDS_SHOWN, DECISION_MADE, DECISION_REFUSED
from games.models import Connection, Decision, Round
from games.wording import WALLET_FAILURES

MAX_OTHER_BETS_SHOWN = 7


class Outage(NamedTuple):
    """A time in which none of the player's devices was connected. It may have no known start, and no end."""

    start: datetime | None
    end: datetime | None


@dataclass(frozen=True)
class Turn:
    """One decision that one of the player's bets was asked for, with what happened while it was open."""

    asked_at: datetime
    decision: Step
    clicks: tuple[Step, ...]  # those that were rejected
    outages: tuple[Outage, ...] | None  # None if these sessions never held a connection, so that nothing is known

    @property
    def is_auto_played(self) -> bool:
        return self.decision.by != Decision.By.PLAYER

    @property
    def hand(self) -> HandPicture | None:
        hands = next(bet.hands for bet in self.decision.table.bets if bet.id == self.decision.bet)
        return next((hand for hand in hands if hand.active), None)

    @property
    def wallet_failed(self) -> bool:
        return any(click.code in WALLET_FAILURES for click in self.clicks)

    @property
    def is_notable(self) -> bool:
        return bool(self.is_auto_played or self.clicks or self.decision.withheld)


@dataclass(frozen=True)
class Narrative:
    round: Round
    story: Story
    steps: tuple[Step, ...]  # at a crowded table, without the other players' bets and decisions
    turns: tuple[Turn, ...]

    @property
    def is_abridged(self) -> bool:
        return len(self.steps) < len(self.story.steps)

    def turn_at(self, step: Step) -> Turn | None:
        return next((each for each in self.turns if step is each.decision or step in each.clicks), None)

    def turn_open_at(self, moment: datetime) -> Turn | None:
        return next((each for each in self.turns if each.asked_at <= moment < each.decision.time), None)


class Seat(NamedTuple):
    number: int
    shown: BetPicture  # the player's own bet, or else the one that went furthest
    others: int


def narrative_of(*, round: Round, player_id: UUID) -> Narrative:
    """Replays the round for its narrative, and refuses a round that is still open."""
    return narrative_from(replay_story(round_id=round.id, player_id=player_id), round=round, player_id=player_id)


def narrative_from(story: Story, *, round: Round, player_id: UUID) -> Narrative:
    others = {step.bet for step in story.steps if step.bet and not step.mine}
    is_crowded = len(others) > MAX_OTHER_BETS_SHOWN
    steps = tuple(step for step in story.steps if not (is_crowded and step.bet in others))
    return Narrative(round, story, steps, tuple(_turns(story.steps, _outages(round, player_id))))


def seats_of(table: Picture) -> list[Seat]:
    def reach(bet: BetPicture) -> tuple[bool, int]:
        return bet.mine, sum(len(hand.cards) for hand in bet.hands)

    seats = {number: [bet for bet in table.bets if bet.seat == number] for number in {bet.seat for bet in table.bets}}
    return [Seat(number, max(bets, key=reach), len(bets) - 1) for number, bets in sorted(seats.items())]


def _turns(steps: Sequence[Step], outages: list[Outage] | None) -> Iterator[Turn]:
    """A turn starts when the table last moved: at a card, or at the last decision of the step before."""
    clicks = [step for step in steps if step.kind == DECISION_REFUSED]
    asked_at, last = None, None
    for step in (step for step in steps if step.kind in (CARDS_SHOWN, DECISION_MADE)):
        if last and (last.kind == CARDS_SHOWN or last.table is not step.table):
            asked_at = last.time
        if asked_at and step.kind == DECISION_MADE and step.mine:
            until = min(step.time, step.deadline or step.time)
            own = tuple(click for click in clicks if (click.bet, click.turn) == (step.bet, step.turn))
            yield Turn(asked_at, step, own, None if outages is None else _during(outages, asked_at, until))
        last = step


def _during(outages: list[Outage], start: datetime, end: datetime) -> tuple[Outage, ...]:
    return tuple(
        each for each in outages if (not each.start or each.start < end) and (not each.end or each.end > start)
    )


def _outages(round: Round, player_id: UUID) -> list[Outage] | None:
    """Returns the gaps between the connections of every session that the player had at this table during the round."""
    connections = Connection.objects.filter(
        Q(session__closed_at=None) | Q(session__closed_at__gte=round.opened_at),
        session__player_id=player_id,
        session__instance_id=round.instance_id,
        session__opened_at__lte=round.ended_at,
    ).order_by("connected_at")
    outages: list[Outage] = []
    connected_until: datetime | None = None
    for start, end in connections.values_list("connected_at", "disconnected_at"):
        if not connected_until or start > connected_until:
            outages.append(Outage(connected_until, start))
        if not end:
            return outages
        connected_until = max(end, connected_until or end)
    return [*outages, Outage(connected_until, None)] if outages else None
