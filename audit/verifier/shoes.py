"""Works out where a table's shoe stood when a round opened, from the few earlier events that decide it."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from audit.verifier.chain import Event, check_in_order, check_unbroken
from audit.verifier.differences import Check, Difference, same, well_formed
from core.events.versions import require_version
from games import event_kinds as kinds
from games.engine.cards import DECK, Card
from games.engine.shuffle import SHUFFLE_VERSIONS, join_client_seeds


class Shoe(Struct, frozen=True):
    commitment: str
    client_seed: str
    shuffle_version: int
    rules: dict[str, Any]
    left_out: tuple[Card, ...]
    size: int
    position: int

    def after(self, cards: int) -> "Shoe":
        return replace(self, position=self.position + cards)


class Between(Struct, frozen=True):
    """The state of a table's shoes between two rounds."""

    pending: str | None = None  # the commitment of the next shoe to start
    shoe: Shoe | None = None
    rest: Iterator[Card] | None = None  # that shoe's undealt cards, which saves shuffling it again


def start(
    event: Event, *, pending: str | None, client_seeds: Sequence[str], rules: dict[str, Any], left_out: Sequence[Card]
) -> Shoe:
    """Returns the shoe of a `shoe.started` event. `client_seeds` came with the round's bets."""
    started = kinds.SHOE_STARTED.read(event)
    same(Check.SHOE, event, "the commitment", started.commitment, pending)
    same(Check.SHOE, event, "the client seed", started.client_seed, join_client_seeds(client_seeds))
    require_version("shuffle", version := started.shuffle_version, SHUFFLE_VERSIONS)
    size = int(rules["decks"]) * len(DECK) - len(left_out)
    return Shoe(started.commitment, started.client_seed, version, rules, tuple(left_out), size, 0)


def successor(committed: Event, started: Shoe) -> str:
    """Returns the next shoe's commitment. It must be new, since a reused seed would be known before its second shoe."""
    commitment = kinds.SHOE_COMMITTED.read(committed).commitment
    if commitment == started.commitment:
        raise Difference(Check.SHOE, committed, "it commits the seed of the shoe that has just started")
    return commitment


def trace(earlier: Sequence[Event]) -> Between:
    """`earlier` is the shoe's commitment and, if it has started, the whole round in which it did, followed by the deal
    and the ending of each later round. It is empty for a round that was never dealt."""
    if not earlier:
        return Between()
    check_in_order(earlier)
    committed, *rest = earlier
    with well_formed(Check.SHOE, committed):
        same(Check.SHOE, committed, "the kind of a shoe's first event", committed.kind, kinds.SHOE_COMMITTED)
        if not rest:
            return Between(kinds.SHOE_COMMITTED.read(committed).commitment)
        first = list(takewhile(lambda event: event.subject == rest[0].subject, rest))
        pending, shoe = _first_round(kinds.SHOE_COMMITTED.read(committed).commitment, first)
        later = rest[len(first) :]
        if len(later) % 2:
            raise Difference(Check.SHOE, later[-1], "each earlier round needs both its deal and its ending")
        for dealt, ending in zip(later[::2], later[1::2], strict=True):
            expected = (kinds.ROUND_DEALT, kinds.ROUND_SETTLED, dealt.subject)
            same(Check.SHOE, dealt, "an earlier round", (dealt.kind, ending.kind, ending.subject), expected)
            check_deal(dealt, shoe)
            shoe = shoe.after(kinds.ROUND_SETTLED.read(ending).cards_dealt)
        return Between(pending, shoe)


def check_deal(dealt: Event, shoe: Shoe) -> None:
    deal = kinds.ROUND_DEALT.read(dealt)
    same(Check.SHOE, dealt, "the shoe", deal.commitment, shoe.commitment)
    same(Check.SHOE, dealt, "the position in the shoe", deal.position, shoe.position)


def _first_round(commitment: str, events: list[Event]) -> tuple[str, Shoe]:
    check_unbroken(events)

    def only(kind: str) -> Event:
        found = [event for event in events if event.kind == kind]
        if len(found) != 1:
            raise Difference(Check.SHOE, events[0], f"the round in which the shoe started needs one {kind} event")
        return found[0]

    started, dealt, ending = only(kinds.SHOE_STARTED), only(kinds.ROUND_DEALT), only(kinds.ROUND_SETTLED)
    left_out: list[Card] = []
    if started.number > dealt.number:  # inside the round, so it lacks the cards that were on the table
        showings = (kinds.CARDS_SHOWN.read(event) for event in events if event.kind == kinds.CARDS_SHOWN)
        shown = sorted(pair for each in showings for pair in each.cards)
        drawn = kinds.SHOE_RETIRED.read(only(kinds.SHOE_RETIRED)).dealt - kinds.ROUND_DEALT.read(dealt).position
        left_out = [card for _, card in shown[:drawn]]
    seeds = [kinds.BET_PLACED.read(event).client_seed for event in events if event.kind == kinds.BET_PLACED]
    rules = kinds.ROUND_OPENED.read(only(kinds.ROUND_OPENED)).rules
    shoe = start(started, pending=commitment, client_seeds=seeds, rules=rules, left_out=left_out)
    if started.number < dealt.number:
        check_deal(dealt, shoe)
    drawn = kinds.ROUND_SETTLED.read(ending).cards_dealt - len(left_out)
    return successor(only(kinds.SHOE_COMMITTED), shoe), shoe.after(drawn)
