"""One player's side of a round: the replay's steps, and each question that they were asked, against its clock."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q

from audit.replay.story import replay_story
from audit.verifier.story import BetPicture, HandPicture, Picture, Step, Story
from games.engine.bets import Action
from games.models import Connection, Decision, Round
from games.results import WALLET_FAILURES, Hand, Reason, reasons_of

MAX_OTHER_BETS_TOLD = 7


class Outage(NamedTuple):
    """None of the player's devices was listening. It may have no known start, and no end."""

    start: datetime | None
    end: datetime | None


@dataclass(frozen=True)
class Question:
    """One turn of one of the player's bets."""

    asked_at: datetime
    answer: Step
    clicks: tuple[Step, ...]  # refused
    outages: tuple[Outage, ...] | None  # None: no client of these sessions ever listened, so nothing is known

    @property
    def by_server(self) -> bool:
        return self.answer.by != Decision.By.PLAYER

    @property
    def hand(self) -> HandPicture | None:
        hands = next(bet.hands for bet in self.answer.table.bets if bet.id == self.answer.bet)
        return next((hand for hand in hands if hand.active), None)

    @property
    def wallet_failed(self) -> bool:
        return any(click.code in WALLET_FAILURES for click in self.clicks)

    @property
    def is_notable(self) -> bool:
        return bool(self.by_server or self.clicks or self.answer.withheld)


@dataclass(frozen=True)
class Account:
    round: Round
    story: Story
    steps: tuple[Step, ...]  # at a crowded table, without the other players' bets and decisions
    questions: tuple[Question, ...]

    @property
    def is_abridged(self) -> bool:
        return len(self.steps) < len(self.story.steps)

    def question_at(self, step: Step) -> Question | None:
        return next((each for each in self.questions if step is each.answer or step in each.clicks), None)

    def reasons_at(self, step: Step) -> list[Reason]:
        """Why the bet that ends at this step won or lost. A bet of a void round has no reason."""
        dealer = [card for card in step.table.dealer if card]
        if step.kind != "bet.ended" or not step.table.dealer_total:
            return []
        hands = next(bet.hands for bet in step.table.bets if bet.id == step.bet)
        made = {each.action for each in self.story.steps if each.kind == "decision.made" and each.bet == step.bet}
        held = [Hand(hand.cards, hand.outcome, hand.returned) for hand in hands]
        return reasons_of(held, dealer, is_insured=Action.INSURE in made)

    def question_open_at(self, moment: datetime) -> Question | None:
        return next((each for each in self.questions if each.asked_at <= moment < each.answer.time), None)


class Seat(NamedTuple):
    number: int
    shown: BetPicture  # the player's own bet, or else the one that went furthest
    others: int


def account_of(*, round: Round, player_id: UUID) -> Account:
    """Refuses an open round."""
    return account_from(replay_story(round_id=round.id, player_id=player_id), round=round, player_id=player_id)


def account_from(story: Story, *, round: Round, player_id: UUID) -> Account:
    others = {step.bet for step in story.steps if step.bet and not step.mine}
    is_crowded = len(others) > MAX_OTHER_BETS_TOLD
    steps = tuple(step for step in story.steps if not (is_crowded and step.bet in others))
    return Account(round, story, steps, tuple(_questions(story.steps, _outages(round, player_id))))


def seats_of(table: Picture) -> list[Seat]:
    def reach(bet: BetPicture) -> tuple[bool, int]:
        return bet.mine, sum(len(hand.cards) for hand in bet.hands)

    seats = {number: [bet for bet in table.bets if bet.seat == number] for number in {bet.seat for bet in table.bets}}
    return [Seat(number, max(bets, key=reach), len(bets) - 1) for number, bets in sorted(seats.items())]


def _questions(steps: Sequence[Step], outages: list[Outage] | None) -> Iterator[Question]:
    """A question is asked when the table last moved: at a card, or at the last answer under the clock before."""
    clicks = [step for step in steps if step.kind == "decision.refused"]
    asked_at, last = None, None
    for step in (step for step in steps if step.kind in ("cards.shown", "decision.made")):
        if last and (last.kind == "cards.shown" or last.table is not step.table):
            asked_at = last.time
        if asked_at and step.kind == "decision.made" and step.mine:
            until = min(step.time, step.deadline or step.time)
            own = tuple(click for click in clicks if (click.bet, click.turn) == (step.bet, step.turn))
            yield Question(asked_at, step, own, None if outages is None else _during(outages, asked_at, until))
        last = step


def _during(outages: list[Outage], start: datetime, end: datetime) -> tuple[Outage, ...]:
    return tuple(
        each for each in outages if (not each.start or each.start < end) and (not each.end or each.end > start)
    )


def _outages(round: Round, player_id: UUID) -> list[Outage] | None:
    """The gaps between the connections of every session that the player had at this table during the round."""
    connections = Connection.objects.filter(
        Q(session__closed_at=None) | Q(session__closed_at__gte=round.opened_at),
        session__player_id=player_id,
        session__instance_id=round.instance_id,
        session__opened_at__lte=round.ended_at,
    ).order_by("connected_at")
    outages: list[Outage] = []
    heard_until: datetime | None = None
    for start, end in connections.values_list("connected_at", "disconnected_at"):
        if not heard_until or start > heard_until:
            outages.append(Outage(heard_until, start))
        if not end:
            return outages
        heard_until = max(end, heard_until or end)
    return [*outages, Outage(heard_until, None)] if outages else None
