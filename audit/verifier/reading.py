"""Replays a round: it checks the table's events, one by one, against the engine.

The server's replay and the verifier both read rounds here, so they cannot disagree about what a record means.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice

from msgspec import Struct, json, to_builtins

from audit.verifier import shoes
from audit.verifier.chain import Event, check_unbroken
from audit.verifier.differences import MALFORMED, Check, Difference, malformed, same, unequal
from audit.verifier.shoes import Between, Shoe
from core.events.versions import require_version
from games import event_kinds as kinds
from games.engine import ENGINE_VERSIONS
from games.engine import round as engine
from games.engine.bets import Action, share, stakes_of
from games.engine.cards import Card
from games.engine.rules import Rules
from games.engine.schema import parse_rules
from games.engine.shuffle import commit, shuffled

# The check that fails where an event of this kind is due, and does not come.
_NEEDED_BY: dict[str, Check] = {
    kinds.ROUND_OPENED: Check.CHAIN,
    **dict.fromkeys((kinds.BET_PLACED, kinds.BET_TAKEN_BACK), Check.BETS),
    **dict.fromkeys((kinds.SHOE_STARTED, kinds.SHOE_COMMITTED, kinds.ROUND_DEALT, kinds.SHOE_RETIRED), Check.SHOE),
    kinds.CARDS_SHOWN: Check.CARDS,
    kinds.DECISION_MADE: Check.DECISIONS,
    **dict.fromkeys(kinds.ENDINGS, Check.SETTLEMENT),
}
_ACTIONS = {action.value: action for action in Action}  # quicker than calling the enum


class Decision(Struct, gc=False):
    event: Event
    made: kinds.DecisionMade


class Bet(Struct):
    id: str
    number: int
    seat: int
    amount: int
    currency: str
    client_seed: str
    limits: kinds.LimitsOfBet
    placed_at: str
    decisions: list[Decision] = []
    offered: list[list[Action]] = []  # at each turn
    status: str = "open"
    ended: Event | None = None
    # These are known once the bet has ended: by stake number, and in all.
    stakes: dict[int, int] = {}
    returns: dict[int, int] = {}
    staked: int = 0
    returned: int = 0


class Reading:
    """One round's replay. `seeds` maps commitments to server seeds; if one is missing, the shown cards are trusted."""

    opened: kinds.RoundOpened
    rules: Rules
    ending: Event

    def __init__(self, events: Sequence[Event], before: Between, seeds: Mapping[str, bytes]) -> None:
        self.events = events
        self.bets: dict[str, Bet] = {}
        self.decisions: list[Decision] = []
        self.played: engine.Round | None = None
        self.shoes: list[Shoe] = []  # each as this round found it
        self.retired: dict[str, Event] = {}
        self.cards_proved = True
        self._pending, self._shoe, self._rest, self._seeds = before.pending, before.shoe, before.rest, seeds
        self._kinds = [*[event.kind for event in events], ""]
        self._next = 0
        self._coming = self._kinds[0]
        self._shown = 0

    @property
    def after(self) -> Between:
        return Between(self._pending, self._shoe, self._rest)

    def read(self, watch: Callable[[Event], None] = lambda event: None) -> "Reading":
        """Raises the first Difference. `watch` gets each event once it, and all that lies face up, has been checked."""
        self._watch = watch
        check_unbroken(self.events)
        try:
            self._open(self._take(kinds.ROUND_OPENED))
            while self._coming in (kinds.BET_PLACED, kinds.BET_TAKEN_BACK):
                self._bet(self._take(self._coming))
            if self._coming in (kinds.SHOE_STARTED, kinds.ROUND_DEALT):
                self._play()
            self._end(self._take(kinds.ROUND_VOIDED if self._coming == kinds.ROUND_VOIDED else kinds.ROUND_SETTLED))
        except MALFORMED as error:
            raise malformed(Check.CHAIN, self.events[self._next - 1], error) from error
        if self._next < len(self.events):
            raise Difference(Check.CHAIN, self.events[self._next], "it comes after the end of its round")
        return self

    def _take(self, kind: str) -> Event:
        if self._next == len(self.events):
            raise Difference(_NEEDED_BY[kind], self.events[-1], f"{kind} should follow it, and is missing")
        event = self.events[self._next]
        if event.kind != kind or event.subject != self.events[0].subject:
            raise Difference(_NEEDED_BY[kind], event, f"this round's {kind} should come here")
        self._next += 1
        self._coming = self._kinds[self._next]
        return event

    def _open(self, event: Event) -> None:
        self.opened = kinds.ROUND_OPENED.read(event)
        require_version("engine", self.opened.engine_version, ENGINE_VERSIONS)
        self.rules = _rules(json.encode(self.opened.rules))
        self._watch(event)

    def _bet(self, event: Event) -> None:
        if (deadline := self.opened.deadline) and event.time >= deadline:
            raise Difference(Check.BETS, event, f"it came after betting closed, at {deadline}")
        if event.kind == kinds.BET_PLACED:
            self._place(event, kinds.BET_PLACED.read(event))
        elif (known := self.bets.get(kinds.BET_TAKEN_BACK.read(event).bet)) and not known.ended:
            _refund(known, "taken_back", event)
        else:
            raise Difference(Check.BETS, event, "no such bet is on the table")
        self._watch(event)

    def _place(self, event: Event, new: kinds.BetPlaced) -> None:
        if new.bet in self.bets:
            raise Difference(Check.BETS, event, "this bet was placed before")
        if not new.limits.min_bet <= new.amount <= new.limits.max_bet:
            raise Difference(Check.BETS, event, f"the amount {new.amount} is outside the table's limits")
        terms = (new.seat, new.amount, new.currency, new.client_seed, new.limits)
        self.bets[new.bet] = Bet(new.bet, len(self.bets) + 1, *terms, event.time)

    def _play(self) -> None:
        shoe = self._start_shoe(()) if self._coming == kinds.SHOE_STARTED else self._shoe
        dealt = self._take(kinds.ROUND_DEALT)
        if not shoe:
            raise Difference(Check.SHOE, dealt, "nothing shows how its shoe started")
        if shoe.rules is not (rules := self.opened.rules):
            same(Check.SHOE, dealt, "the rule set of its shoe", shoe.rules, rules)
        shoes.check_deal(dealt, shoe)
        self.shoes.append(shoe)
        placed = [(bet.id, bet.seat, bet.amount) for bet in self.bets.values() if not bet.ended]
        self._watch(dealt)
        try:
            played = self.played = engine.Round(self.rules, placed, self._cards(shoe), self.opened.engine_version)
            self._show(played)
            while self._coming == kinds.DECISION_MADE:
                self._decide(played, self._take(kinds.DECISION_MADE))
                self._show(played)
        except engine.InvalidBets as error:
            raise Difference(Check.BETS, dealt, str(error)) from None
        except engine.OutOfCards:
            last = self.events[self._next - 1]
            if self.cards_proved:
                raise Difference(Check.SHOE, last, "the shoe ran out, and no other was started") from None
            raise Difference(Check.CARDS, last, "it needs a card that was not shown") from None

    def _start_shoe(self, left_out: Sequence[Card]) -> Shoe:
        started, rules = self._take(kinds.SHOE_STARTED), self.opened.rules
        client_seeds = [bet.client_seed for bet in self.bets.values()]
        shoe = shoes.start(started, pending=self._pending, client_seeds=client_seeds, rules=rules, left_out=left_out)
        self._pending = shoes.successor(self._take(kinds.SHOE_COMMITTED), shoe)
        return shoe

    def _cards(self, shoe: Shoe) -> Iterator[Card]:
        """Returns every card that the round could draw: the rest of this shoe, and any shoe that it starts."""
        second = None
        if kinds.SHOE_STARTED in self._kinds[self._next :]:
            second = kinds.SHOE_STARTED.read(self.events[self._kinds.index(kinds.SHOE_STARTED, self._next)])
        for commitment in (shoe.commitment, second.commitment) if second else (shoe.commitment,):
            if commitment not in self._seeds:
                self.cards_proved = False
            elif commit(self._seeds[commitment]) != commitment:
                raise Difference(Check.SHOE, f"shoe {commitment}", "its seed is not the one that was committed")
        if not self.cards_proved:
            shown = (kinds.CARDS_SHOWN.read(event).cards for event in self.events if event.kind == kinds.CARDS_SHOWN)
            return (card for _, card in sorted(chain.from_iterable(shown)))
        if not self._rest or not shoe.position:
            self._rest = self.rest_of(shoe)
        if not second:
            return self._rest
        last_cards = list(self._rest)
        self._rest = self._shuffle(second.commitment, second.client_seed, second.shuffle_version, last_cards)
        return chain(last_cards, self._rest)

    def rest_of(self, shoe: Shoe) -> Iterator[Card]:
        """Returns the cards of one of the round's shoes, from the first that the round took. It needs the seed."""
        cards = self._shuffle(shoe.commitment, shoe.client_seed, shoe.shuffle_version, shoe.left_out)
        return islice(cards, shoe.position, None)

    def _shuffle(self, commitment: str, client_seed: str, version: int, left_out: Sequence[Card]) -> Iterator[Card]:
        seed, decks = self._seeds[commitment], self.rules.decks
        return shuffled(decks=decks, server_seed=seed, client_seed=client_seed, left_out=left_out, version=version)

    def _show(self, played: engine.Round) -> None:
        """Checks that the cards which the engine has just turned up come next in the record."""
        drawn, hole, first = played.drawn, played.hole_index, self.shoes[0]
        if first.position + len(drawn) > first.size and len(self.shoes) == 1:
            self.shoes.append(self._start_shoe(drawn[: first.size - first.position]))
        due = []
        if played.status == "settled":
            if hole < self._shown:
                due.append((hole, drawn[hole]))
            hole = -1
        for index in range(self._shown, len(drawn)):
            if index != hole:
                due.append((index, drawn[index]))
        self._shown = len(drawn)
        if due:
            event = self._take(kinds.CARDS_SHOWN)
            if (shown := kinds.CARDS_SHOWN.read(event).cards) != due:
                raise _wrong_card(event, shown, due)
            self._watch(event)

    def _decide(self, played: engine.Round, event: Event) -> None:
        made = kinds.DECISION_MADE.read(event)
        bet, action, deadline = self.bets.get(made.bet), made.action, made.deadline
        if not bet or action not in (offered := played.waiting.get(bet.id, [])):
            raise Difference(Check.DECISIONS, event, f"the rules did not allow this bet to {action} here")
        if made.turn != len(bet.decisions):
            raise unequal(Check.DECISIONS, event, "the turn", made.turn, len(bet.decisions))
        is_late = deadline and event.time >= deadline
        if event.actor != "player":
            same(Check.DECISIONS, event, "the auto-played action", action, played.default_answer(bet.id).value)
            if event.actor == "timeout" and not is_late:
                raise Difference(Check.DECISIONS, event, "it was auto-played before the clock had run out")
        elif is_late:
            raise Difference(Check.DECISIONS, event, f"it was accepted after its deadline, {deadline}")
        self.decisions.append(decision := Decision(event, made))
        bet.decisions.append(decision)
        bet.offered.append(offered)
        self._watch(event)
        played.answer(bet.id, _ACTIONS[action])

    def _end(self, event: Event) -> None:
        played, settled = self.played, event.kind == kinds.ROUND_SETTLED
        if settled != bool(played and played.status == "settled"):
            raise Difference(Check.SETTLEMENT, event, f"by the rules the round had {'not ' * settled}been settled")
        results = []
        for bet in self.bets.values():
            if bet.ended:
                continue
            if played and settled:
                _settle(bet, played, event)
            else:
                _refund(bet, "void", event)
            results.append(kinds.BetResult(bet.id, bet.staked, bet.returned))
        if (ended := kinds.ROUND_SETTLED.read(event)).bets != results:  # Both endings have one body.
            raise _wrong_result(event, ended.bets, results)
        dealt = len(played.drawn) if played else 0
        same(Check.SETTLEMENT, event, "the number of cards dealt", ended.cards_dealt, dealt)
        self.ending = event
        self._watch(event)
        self._leave_shoes(dealt, settled)

    def _leave_shoes(self, cards: int, settled: bool) -> None:
        if len(self.shoes) == 2:
            self._retire(self.shoes[0], self.shoes[0].size, "ran_out")
            cards -= len(self.shoes[1].left_out)
        if self.shoes:
            shoe = self._shoe = self.shoes[-1].after(cards)
            finished = self.rules.ends_shoe(dealt=shoe.position, size=shoe.size)
            if finished or not settled or self._coming == kinds.SHOE_RETIRED:
                ends = ["staff", "finished"] if finished else ["staff"]
                self._retire(shoe, shoe.position, *(ends if settled else ["void"]))
                self._shoe = None
        elif self._coming == kinds.SHOE_RETIRED:  # by staff, before the deal: of a shoe that this round never drew from
            self._take(kinds.SHOE_RETIRED)
            self._shoe = None

    def _retire(self, shoe: Shoe, dealt: int, *ends: str) -> None:
        event = self.retired[shoe.commitment] = self._take(kinds.SHOE_RETIRED)
        retired = kinds.SHOE_RETIRED.read(event)
        same(Check.SHOE, event, "the shoe", retired.commitment, shoe.commitment)
        same(Check.SHOE, event, "the number of cards dealt", retired.dealt, dealt)
        if retired.end not in ends:
            raise Difference(Check.SHOE, event, f"the shoe could not end as {retired.end!r} here")


def _refund(bet: Bet, status: str, event: Event) -> None:
    bet.status, bet.ended = status, event
    bet.stakes = bet.returns = stakes_of(bet.amount, [decision.made.action for decision in bet.decisions])
    bet.staked = bet.returned = sum(bet.stakes.values())


def _settle(bet: Bet, played: engine.Round, event: Event) -> None:
    bet.status, bet.ended = "settled", event
    for stake in played.bets[bet.id].stakes:
        staked = bet.stakes[stake.number] = share(bet.amount, stake.percent)
        returned = bet.returns[stake.number] = share(bet.amount, stake.returned_percent)
        bet.staked += staked
        bet.returned += returned


def _wrong_card(event: Event, shown: list[tuple[int, Card]], due: list[tuple[int, Card]]) -> Difference:
    """The message says what the record holds, and never what the seeds give: that card may not have been shown."""
    found, expected = ([index for index, _ in cards] for cards in (shown, due))
    if found != expected:
        return unequal(Check.CARDS, event, "the order of the cards", found, expected)
    index, card = next(pair for pair in shown if pair not in due)
    return Difference(Check.CARDS, event, f"card {index + 1} is {card!r}, which the seeds do not give")


def _wrong_result(event: Event, stated: list[kinds.BetResult], results: list[kinds.BetResult]) -> Difference:
    for found, result in zip(stated, results, strict=False):
        if found != result:
            return unequal(Check.SETTLEMENT, event, "a result", to_builtins(found), to_builtins(result))
    return unequal(Check.SETTLEMENT, event, "the number of results", len(stated), len(results))


@lru_cache(maxsize=256)
def _rules(text: bytes) -> Rules:
    return parse_rules(json.decode(text))
