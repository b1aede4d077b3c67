"""A round step by step, as a person would follow it. It never holds a card that lay face down."""

from dataclasses import dataclass
from datetime import datetime

from audit.verifier.differences import Verdict
from core.money import format_money
from games.engine.cards import Card


@dataclass(frozen=True)
class HandPicture:
    cards: tuple[Card, ...]
    total: int
    stake: int
    outcome: str | None
    returned: int | None
    active: bool


@dataclass(frozen=True)
class BetPicture:
    id: str
    seat: int
    amount: int
    currency: str
    mine: bool
    hands: tuple[HandPicture, ...]


@dataclass(frozen=True)
class Picture:
    dealer: tuple[Card | None, ...] = ()  # None lies face down
    dealer_total: int | None = None
    bets: tuple[BetPicture, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Step:
    """At a decision, `table` is what the player saw when asked. At any other step it is what that step left."""

    time: datetime
    kind: str  # the event's, or `bet.ended` for what one bet got back
    by: str
    table: Picture
    bet: str | None = None
    bet_number: int | None = None  # in the order placed, from 1
    seat: int | None = None
    mine: bool = False  # of a player whose money the story tells
    cards: tuple[Card, ...] = ()  # turned up by this step
    turn: int | None = None
    action: str | None = None
    offered: tuple[str, ...] = ()  # by the rules, with those withheld
    withheld: tuple[str, ...] = ()
    limited: tuple[str, ...] = ()  # those of `withheld` that a limit on the player forbade, whatever the funds
    deadline: datetime | None = None
    code: str | None = None  # why a click was refused, or a session closed
    amount: int | None = None  # staked or returned at this step
    currency: str | None = None
    balance: int | None = None  # after this step

    @property
    def text(self) -> str:
        """The step in plain English."""
        return _sentence(self)


@dataclass(frozen=True)
class ShoeShown:
    commitment: str
    client_seed: str
    position: int
    server_seed: str | None  # None while the shoe is live


@dataclass(frozen=True)
class Story:
    round_id: str
    steps: tuple[Step, ...]
    checks: tuple[Verdict, ...]
    shoes: tuple[ShoeShown, ...]

    @property
    def ok(self) -> bool:
        return all(check.passed for check in self.checks)


_DID = {
    "decline": "declines the offer",
    "double": "doubles",
    "even_money": "takes even money",
    "fold": "folds",
    "hit": "hits",
    "insure": "takes insurance",
    "split": "splits",
    "stand": "stands",
    "surrender": "surrenders",
}
_BECAUSE = {"timeout": "The clock runs out", "reaper": "The session has closed", "staff": "Staff step in"}
_RESULTS = {"win": "wins", "lose": "loses", "push": "pushes", "bust": "is bust", "blackjack": "is a blackjack"}
_FAILURES = {
    "server_too_slow": "the server gets to it too late",
    "wallet_too_slow": "the operator's wallet confirms the stake too late",
    "wallet_unavailable": "the operator's wallet does not confirm the stake",
}
_PLAIN = {
    "round.opened": "The round opens.",
    "round.dealt": "Betting closes.",
    "round.voided": "The round is void.",
    "session.connected": "The player's device connects.",
    "session.disconnected": "The player's device disconnects.",
    "debit.refused": "The operator's wallet refuses a stake, so it is not made.",
    "debit.rolled_back": "A stake is not made, and its debit is rolled back.",
    "session.closed": "The player's session closes.",
}


def _sentence(step: Step) -> str:
    money = format_money(step.amount, step.currency) if step.amount is not None and step.currency else ""
    who = f"{'The' if step.mine else 'A'} player (bet {step.bet_number}, seat {step.seat})"
    hands = next((bet.hands for bet in step.table.bets if bet.id == step.bet), ())
    match step.kind:
        case "bet.placed":
            return f"{who} bets {money}."
        case "bet.taken_back":
            return f"{who} takes back a bet of {money}."
        case "cards.shown":
            return f"Cards shown: {' '.join(step.cards)}."
        case "decision.made":
            return _decision(step, who, hands, money)
        case "decision.refused":
            return _refusal(step)
        case "round.settled":
            return f"The dealer ends with {' '.join(map(str, step.table.dealer))} ({step.table.dealer_total})."
        case "bet.ended":
            ended = (hand for hand in hands if hand.outcome)
            results = "".join(f"{_held(hand)} {_RESULTS.get(str(hand.outcome), 'ends early')}. " for hand in ended)
            return f"{results}{who} gets back {money}."
        case "money.adjustment":
            return f"Staff correct bet {step.bet_number}: the player gets {money}."
    return _PLAIN[step.kind]


def _held(hand: HandPicture) -> str:
    return f"{' '.join(hand.cards)} ({hand.total})"


def _decision(step: Step, who: str, hands: tuple[HandPicture, ...], money: str) -> str:
    held = next((f" on {_held(hand)} against {step.table.dealer[0]}" for hand in hands if hand.active), "")
    did = f"{_DID[str(step.action)]}{held}{f', for {money}' if money else ''}"
    text = f"{who} {did}."
    if step.by != "player":
        text = f"{_BECAUSE.get(step.by, 'No answer comes')}, so for bet {step.bet_number} the server {did}."
    text += f" On offer: {', '.join(action for action in step.offered if action not in step.withheld)}."
    if unpaid := [action for action in step.withheld if action not in step.limited]:
        text += f" Withheld for want of funds: {', '.join(unpaid)}."
    if step.limited:
        text += f" Withheld by a limit: {', '.join(step.limited)}."
    return text.replace("_", " ")


def _refusal(step: Step) -> str:
    if step.code in _FAILURES and not (step.deadline and step.time >= step.deadline):
        return f"The player's click on {step.action} is in time, and fails because {_FAILURES[step.code]}."
    text = f"The player's click on {step.action} arrives, and is refused ({step.code})".replace("_", " ")
    if step.deadline and step.time >= step.deadline:
        return f"{text}: it is {(step.time - step.deadline).total_seconds():.3f} seconds after the deadline."
    return f"{text}."
