"""What everyone at the table may see of a round, as JSON. It never holds a card that lies face down.

Bets on one seat that have answered alike hold the same hands, so a snapshot lists such *groups*, not bets, and stays
small however many people share a seat. Money is in percent of a bet.
"""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import NotRequired, TypedDict

from games.engine.bets import Bet, Hand
from games.engine.cards import Card
from games.engine.round import Round


class HandShown(TypedDict):
    cards: list[Card]
    stake: int
    outcome: str | None
    returned: int | None
    place: NotRequired[int]  # among the seat's hands, if that is not its index: its bet has folded at a resplit


class Group(TypedDict):
    seat: int
    answers: list[str]  # given before the step in play
    bets: int
    hands: list[HandShown]
    actions: list[str]  # what the step in play asks of this group
    chosen: dict[str, int]  # how many of its bets have given each answer so far


class Snapshot(TypedDict):
    cards: list[Card | None]  # in the order dealt; None lies face down
    dealer: list[Card | None]
    active_hand: int | None  # the place of the hands in play
    groups: list[Group]


def before_the_deal(seats: Iterable[int] = ()) -> Snapshot:
    """Returns the snapshot of a round that has taken a bet on each of these seats."""
    snapshot = Snapshot(cards=[], dealer=[], active_hand=None, groups=[])
    for seat in seats:
        count_bet(snapshot, seat, +1)
    return snapshot


def count_bet(snapshot: Snapshot, seat: int, change: int) -> None:
    """Counts a bet that is placed (+1) or taken back (-1) before the deal."""
    counts = {group["seat"]: group["bets"] for group in snapshot["groups"]}
    counts[seat] = counts.get(seat, 0) + change
    snapshot["groups"] = [
        Group(seat=seat, answers=[], bets=bets, hands=[], actions=[], chosen={})
        for seat, bets in sorted(counts.items())
        if bets
    ]


def take_snapshot(round: Round) -> Snapshot:
    """Takes a snapshot at the start of a step or after settlement. `count_answer` updates it within a step."""
    settled = round.status == "settled"
    groups: dict[tuple[int, tuple[str, ...]], Group] = {}
    for bet in round.bets.values():
        key = (bet.seat, tuple(bet.answers))
        if key not in groups:
            groups[key] = _group(bet, round.waiting.get(bet.id, ()), settled)
        groups[key]["bets"] += 1
    cards: list[Card | None] = [*round.drawn]
    if not settled:
        cards[round.hole_index] = None
    return {
        "cards": cards,
        "dealer": [*round.dealer] if settled else [round.dealer[0], None],
        "active_hand": None if settled else round.active_hand,
        "groups": [groups[key] for key in sorted(groups)],
    }


def group_of(snapshot: Snapshot, seat: int, answers: Sequence[str]) -> Group:
    """Finds a bet's group. Bets that decide alike are asked together, so no group's answers begin with another's."""
    for group in snapshot["groups"]:
        if group["seat"] == seat and group["answers"] == list(answers[: len(group["answers"])]):
            return group
    raise LookupError(f"no bet on seat {seat} has answered {list(answers)}")


def open_actions(snapshot: Snapshot, seat: int, answers: Sequence[str]) -> list[str]:
    """Returns what a bet may do now, which is nothing if the step does not ask it or it has decided."""
    group = group_of(snapshot, seat, answers)
    return group["actions"] if len(answers) == len(group["answers"]) else []


def hands_by_place(group: Group) -> dict[int, HandShown]:
    return {hand.get("place", index): hand for index, hand in enumerate(group["hands"])}


def count_answer(group: Group, action: str) -> None:
    group["chosen"][action] = group["chosen"].get(action, 0) + 1


def answers_awaited(groups: Iterable[Group]) -> int:
    return sum(group["bets"] - sum(group["chosen"].values()) for group in groups if group["actions"])


def _group(bet: Bet, actions: Sequence[str], settled: bool) -> Group:
    hands = [_hand(hand, settled) for hand in bet.hands]
    for index, hand in enumerate(bet.hands):
        if hand.place != index:
            hands[index]["place"] = hand.place
    return {"seat": bet.seat, "answers": [*bet.answers], "bets": 0, "hands": hands, "actions": [*actions], "chosen": {}}


def _hand(hand: Hand, settled: bool) -> HandShown:
    staked = returned = 0
    for stake in hand.stakes:
        staked += stake.percent
        returned += stake.returned_percent
    return {"cards": [*hand.cards], "stake": staked, "outcome": hand.outcome, "returned": returned if settled else None}


def newly_shown(before: Snapshot, after: Snapshot) -> list[tuple[int, Card]]:
    """Returns the cards turned up between two snapshots, each with its place in the order of dealing."""
    pairs = zip_longest(before["cards"], after["cards"])
    return [(index, card) for index, (known, card) in enumerate(pairs) if card and not known]
