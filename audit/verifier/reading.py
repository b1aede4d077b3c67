"""The one reading of a round: its table events, one by one, beside the engine.

The server's replay and the verifier both read rounds here, so they cannot disagree about what a record means.
"""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any

import orjson

from audit.verifier import shoes
from audit.verifier.chain import Event, check_unbroken
from audit.verifier.differences import MALFORMED, Check, Difference, malformed, same
from audit.verifier.shoes import Between, Shoe
from games.engine import ENGINE_VERSION
from games.engine import round as engine
from games.engine.bets import Action, share, stakes_of
from games.engine.cards import Card
from games.engine.rules import Rules
from games.engine.schema import parse_rules
from games.engine.shuffle import commit, shuffled

Cards = Generator[Card, None, None]


@dataclass(slots=True)
class Bet:
    id: str
    number: int
    seat: int
    amount: int
    currency: str
    placed: Event
    decisions: list[Event] = field(default_factory=list)
    offered: list[list[Action]] = field(default_factory=list)  # at each turn
    status: str = "open"
    ended: Event | None = None
    stakes: dict[int, int] = field(default_factory=dict)  # by stake number; both are known once the bet has ended
    returns: dict[int, int] = field(default_factory=dict)


class Reading:
    """`seeds` maps commitments to server seeds. Without all of the round's, the shown cards are taken on trust."""

    rules: Rules
    ending: Event

    def __init__(self, events: Sequence[Event], before: Between, seeds: Mapping[str, bytes]) -> None:
        self.events = events
        self.bets: dict[str, Bet] = {}
        self.played: engine.Round | None = None
        self.shoes: list[Shoe] = []  # each as this round found it
        self.retired: dict[str, Event] = {}
        self.cards_proved = True
        self._pending, self._shoe, self._rest, self._seeds = before.pending, before.shoe, before.rest, seeds
        self._next = 0
        self._shown = 0

    @property
    def after(self) -> Between:
        return Between(self._pending, self._shoe, self._rest)

    def read(self, watch: Callable[[Event], None] = lambda event: None) -> "Reading":
        """Raises the first Difference. `watch` gets each event once it, and all that lies face up, has been checked."""
        self._watch = watch
        check_unbroken(self.events)
        try:
            self._open(self._take(Check.CHAIN, "round.opened"))
            self._take_bets()
            if self._comes("shoe.started", "round.dealt"):
                self._play()
            self._end(self._take(Check.SETTLEMENT, *shoes.ENDINGS))
        except MALFORMED as error:
            raise malformed(Check.CHAIN, self.events[self._next - 1], error) from error
        if self._next < len(self.events):
            raise Difference(Check.CHAIN, self.events[self._next], "it comes after the end of its round")
        return self

    def _comes(self, *kinds: str) -> bool:
        return self._next < len(self.events) and self.events[self._next].kind in kinds

    def _take(self, check: Check, *kinds: str) -> Event:
        if self._next == len(self.events):
            raise Difference(check, self.events[-1], f"{' or '.join(kinds)} should follow it, and is missing")
        event = self.events[self._next]
        if event.kind not in kinds or event.subject != self.events[0].subject:
            raise Difference(check, event, f"this round's {' or '.join(kinds)} should come here")
        self._next += 1
        return event

    def _open(self, event: Event) -> None:
        same(Check.CHAIN, event, "the engine version", event.body["engine_version"], ENGINE_VERSION)
        self.rules = _rules(orjson.dumps(event.body["rules"]))
        self._watch(event)

    def _take_bets(self) -> None:
        deadline = self.events[0].body["deadline"]
        while self._comes("bet.placed", "bet.taken_back"):
            event = self._take(Check.BETS, "bet.placed", "bet.taken_back")
            body, known = event.body, self.bets.get(event.body["bet"])
            if deadline and event.time >= deadline:
                raise Difference(Check.BETS, event, f"it came after betting closed, at {deadline}")
            if event.kind == "bet.taken_back":
                if not known or known.ended:
                    raise Difference(Check.BETS, event, "no such bet is on the table")
                _give_back(known, "taken_back", event)
            elif known:
                raise Difference(Check.BETS, event, "this bet was placed before")
            elif not body["limits"]["min_bet"] <= body["amount"] <= body["limits"]["max_bet"]:
                raise Difference(Check.BETS, event, f"the amount {body['amount']} is outside the table's limits")
            else:
                key, number = body["bet"], len(self.bets) + 1
                self.bets[key] = Bet(key, number, body["seat"], body["amount"], body["currency"], event)
            self._watch(event)

    def _play(self) -> None:
        shoe = self._start_shoe(()) if self._comes("shoe.started") else self._shoe
        dealt = self._take(Check.SHOE, "round.dealt")
        if not shoe:
            raise Difference(Check.SHOE, dealt, "nothing shows how its shoe started")
        same(Check.SHOE, dealt, "the rule set of its shoe", shoe.rules, self.events[0].body["rules"])
        shoes.check_deal(dealt, shoe)
        self.shoes.append(shoe)
        standing = [(bet.id, bet.seat, bet.amount) for bet in self.bets.values() if not bet.ended]
        self._watch(dealt)
        cards = self._cards(shoe)
        try:
            played = self.played = engine.Round(self.rules, standing, cards)
            self._show(played)
            while self._comes("decision.made"):
                self._decide(played, self._take(Check.DECISIONS, "decision.made"))
                self._show(played)
        except engine.InvalidBets as error:
            raise Difference(Check.BETS, dealt, str(error)) from None
        except engine.OutOfCards:
            raise Difference(Check.CARDS, self.events[self._next - 1], "it needs a card that was not shown") from None
        cards.close()  # it refers to this reading, and such a cycle is slow to free

    def _start_shoe(self, left_out: Sequence[Card]) -> Shoe:
        started, rules = self._take(Check.SHOE, "shoe.started"), self.events[0].body["rules"]
        client_seeds = [bet.placed.body["client_seed"] for bet in self.bets.values()]
        shoe = shoes.start(started, pending=self._pending, client_seeds=client_seeds, rules=rules)
        self._pending = self._take(Check.SHOE, "shoe.committed").body["commitment"]
        return shoe._replace(left_out=tuple(left_out)) if left_out else shoe

    def _cards(self, shoe: Shoe) -> Cards:
        client_seeds = {shoe.commitment: shoe.client_seed}
        for event in self.events[self._next :]:
            if event.kind == "shoe.started":
                client_seeds[event.body["commitment"]] = event.body["client_seed"]
        for commitment in client_seeds:
            if commitment in self._seeds and commit(self._seeds[commitment]) != commitment:
                raise Difference(Check.SHOE, f"shoe {commitment}", "its seed is not the one that was committed")
        if not client_seeds.keys() <= self._seeds.keys():
            self.cards_proved = False
            shown = (pair for event in self.events if event.kind == "cards.shown" for pair in event.body["cards"])
            return (card for _, card in sorted(shown))
        return self._deal(shoe, *client_seeds.items())

    def _deal(self, shoe: Shoe, first: tuple[str, str], second: tuple[str, str] | None = None) -> Cards:
        """`first` and `second` are a commitment and a client seed."""

        def order(commitment: str, client_seed: str, left_out: Sequence[Card]) -> Iterator[Card]:
            seed = self._seeds[commitment]
            return shuffled(decks=self.rules.decks, server_seed=seed, client_seed=client_seed, left_out=left_out)

        if not self._rest or not shoe.position:
            self._rest = islice(order(*first, shoe.left_out), shoe.position, None)
        on_table = []
        for card in self._rest:
            on_table.append(card)
            yield card
        if not second:
            raise Difference(Check.SHOE, self.events[self._next - 1], "the shoe ran out, and no other was started")
        self._rest = order(*second, on_table)
        yield from islice(self._rest, None)  # not from the generator itself, which would be closed with this one

    def _show(self, played: engine.Round) -> None:
        """What the engine has just turned up must be the next thing in the record."""
        drawn, first = played.drawn, self.shoes[0]
        if len(self.shoes) == 1 and first.position + len(drawn) > first.size:
            self.shoes.append(self._start_shoe(drawn[: first.size - first.position]))
        due = [index for index in range(self._shown, len(drawn)) if index != played.hole_index]
        if played.status == "settled":
            due = sorted([played.hole_index, *due])
        self._shown = len(drawn)
        if due:
            event = self._take(Check.CARDS, "cards.shown")
            same(Check.CARDS, event, "the order of the cards", [index for index, _ in event.body["cards"]], due)
            for index, card in event.body["cards"]:
                if card != drawn[index]:
                    raise Difference(Check.CARDS, event, f"card {index + 1} is {card!r}, which the seeds do not give")
            self._watch(event)

    def _decide(self, played: engine.Round, event: Event) -> None:
        body = event.body
        bet, action, deadline = self.bets.get(body["bet"]), body["action"], body["deadline"]
        if not bet or action not in played.waiting.get(bet.id, ()):
            raise Difference(Check.DECISIONS, event, f"the rules did not allow this bet to {action} here")
        same(Check.DECISIONS, event, "the turn", body["turn"], len(bet.decisions))
        is_late = bool(deadline) and event.time >= deadline
        if event.actor != "player":
            same(Check.DECISIONS, event, "the server's answer", action, played.default_answer(bet.id).value)
        elif is_late:
            raise Difference(Check.DECISIONS, event, f"it was accepted after its deadline, {deadline}")
        if event.actor == "timeout" and not is_late:
            raise Difference(Check.DECISIONS, event, "the server answered before the clock had run out")
        bet.decisions.append(event)
        bet.offered.append(played.waiting[bet.id])
        self._watch(event)
        played.answer(bet.id, Action(action))

    def _end(self, event: Event) -> None:
        played, settled = self.played, event.kind == "round.settled"
        if settled != bool(played and played.status == "settled"):
            raise Difference(Check.SETTLEMENT, event, f"by the rules the round had {'not ' * settled}been settled")
        results: list[dict[str, Any]] = []
        for bet in (bet for bet in self.bets.values() if not bet.ended):
            _give_back(bet, "settled" if settled else "void", event)
            if played and settled:
                stakes = played.bets[bet.id].stakes
                bet.returns = {stake.number: share(bet.amount, stake.returned_percent) for stake in stakes}
            results.append({"bet": bet.id, "staked": sum(bet.stakes.values()), "returned": sum(bet.returns.values())})
        same(Check.SETTLEMENT, event, "the number of results", len(event.body["bets"]), len(results))
        for found, result in zip(event.body["bets"], results, strict=True):
            same(Check.SETTLEMENT, event, "a result", found, result)
        dealt = len(played.drawn) if played else 0
        same(Check.SETTLEMENT, event, "the number of cards dealt", event.body["cards_dealt"], dealt)
        self.ending = event
        self._watch(event)
        self._leave_shoes(dealt, settled)

    def _leave_shoes(self, cards: int, settled: bool) -> None:
        if len(self.shoes) == 2:
            self._retire(self.shoes[0], self.shoes[0].size, "ran_out")
            cards -= len(self.shoes[1].left_out)
        if self.shoes:
            last = self.shoes[-1]
            shoe = self._shoe = Shoe(
                last.commitment, last.client_seed, last.rules, last.left_out, last.position + cards
            )
            finished = self.rules.ends_shoe(dealt=shoe.position, size=shoe.size)
            if finished or not settled or self._comes("shoe.retired"):
                ends = ["staff", "finished"] if finished else ["staff"]
                self._retire(shoe, shoe.position, *(ends if settled else ["void"]))
                self._shoe = None
        elif self._comes("shoe.retired"):  # by staff, before the deal: of a shoe that this round never drew from
            self._take(Check.SHOE, "shoe.retired")
            self._shoe = None

    def _retire(self, shoe: Shoe, dealt: int, *ends: str) -> None:
        event = self.retired[shoe.commitment] = self._take(Check.SHOE, "shoe.retired")
        same(Check.SHOE, event, "the shoe", event.body["commitment"], shoe.commitment)
        same(Check.SHOE, event, "the number of cards dealt", event.body["dealt"], dealt)
        if event.body["end"] not in ends:
            raise Difference(Check.SHOE, event, f"the shoe could not end as {event.body['end']!r} here")


def _give_back(bet: Bet, status: str, event: Event) -> None:
    bet.status, bet.ended = status, event
    bet.stakes = bet.returns = stakes_of(bet.amount, [decision.body["action"] for decision in bet.decisions])


@lru_cache(maxsize=256)
def _rules(text: bytes) -> Rules:
    return parse_rules(orjson.loads(text))
