"""What must hold for any rule set, any seeds and any play."""

import json
from collections import Counter
from dataclasses import dataclass, replace
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from games.engine.bets import Action, cost_of, share
from games.engine.cards import DECK, total
from games.engine.round import IllegalAction, Round
from games.engine.schema import parse_rules
from games.engine.shoe import Draw, Seeds
from games.engine.snapshot import answers_awaited, count_answer, group_of, open_actions, take_snapshot
from tests.rig.rule_sets import rule_sets

RESPLITS = {"chart": dict.fromkeys("A23456789T", "23456789TA"), "fold_refund_percent": 80}

any_game = given(rules=rule_sets(), random=st.integers(0, 2**32).map(Random))


@dataclass
class Record:
    rules: object
    seeds: list
    position: int
    bets: list

    def draw(self):
        first, second = self.seeds
        return Draw(decks=self.rules.decks, seeds=first, position=self.position, next_seeds=lambda: second)


def new_record(rules, random, *, position=None):
    seats = range(1, rules.seats + 1)
    count = random.randint(1, rules.seats)
    taken = random.choices(seats[:2], k=count + 3) if rules.shared_seats else random.sample(seats, count)
    bets = [(f"bet{index}", seat, rules.step * random.randint(1, 500)) for index, seat in enumerate(taken)]
    if position is None:
        position = random.choice([0, rules.decks * len(DECK) - random.randint(1, 12)])
    return Record(rules, [Seeds(random.randbytes(32), "") for _ in range(2)], position, bets)


def next_answer(round, random):
    bet_id = random.choice(sorted(round.waiting))
    actions = round.waiting[bet_id]
    return bet_id, Action.SPLIT if Action.SPLIT in actions and random.random() < 0.8 else random.choice(actions)


def play_out(round, random):
    decisions = []
    while round.waiting:
        decisions.append(next_answer(round, random))
        round.answer(*decisions[-1])
    return decisions


def with_many_pairs(rules, random):
    """A real shoe seldom gives a resplit, so these rounds come from a few ranks."""
    ranks = random.choice(["A8T", "A2K", "AT", "38Q"])
    cards = [card for card in DECK if card[0] in ranks]
    return Round(rules, new_record(rules, random).bets, iter(lambda: random.choice(cards), None))


@settings(max_examples=60)
@any_game
def test_no_card_is_dealt_twice_from_a_shoe_nor_while_it_lies_on_the_table(rules, random):
    record, dealt_from_shoe, full = new_record(rules, random, position=0), Counter(), Counter(DECK * rules.decks)
    while True:
        draw = record.draw()
        round = Round(rules, record.bets, draw)
        play_out(round, random)
        assert Counter(round.drawn) <= full
        if draw.ran_out or draw.position == draw.size:
            break
        dealt_from_shoe.update(round.drawn)
        record.position = draw.position
    # Dealt to its last card, the shoe gave each card exactly once.
    assert dealt_from_shoe + Counter(round.drawn[: len(DECK) * rules.decks - record.position]) == full


@settings(max_examples=200)
@any_game
def test_no_cent_is_made_or_lost(rules, random):
    round = with_many_pairs(rules, random)
    decisions = play_out(round, random)
    for bet in round.bets.values():
        paid_in = bet.amount + sum(cost_of(action, bet.amount) for bet_id, action in decisions if bet_id == bet.id)
        # `share` refuses to round, so each stake and each payout is whole by itself.
        assert sum(share(bet.amount, stake.percent) for stake in bet.stakes) == bet.staked == paid_in
        assert sum(share(bet.amount, stake.returned_percent) for stake in bet.stakes) == bet.returned
        assert all(0 <= stake.returned_percent <= 3 * stake.percent for stake in bet.stakes)
        assert len(bet.hands) <= rules.max_hands


@any_game
def test_the_record_alone_gives_the_round_again_in_any_order_within_a_step(rules, random):
    record = new_record(rules, random)
    played = Round(rules, record.bets, record.draw())
    decisions = play_out(played, random)

    record.rules = parse_rules(json.loads(json.dumps(rules.as_json())))
    again = Round(record.rules, record.bets, record.draw())
    again.follow({key: [str(action) for bet_id, action in decisions if bet_id == key] for key in played.bets})
    assert take_snapshot(again) == take_snapshot(played)
    assert [bet.returned for bet in again.bets.values()] == [bet.returned for bet in played.bets.values()]


@any_game
def test_what_the_snapshot_offers_is_exactly_what_the_round_accepts(rules, random):
    round = with_many_pairs(rules, random)
    while round.waiting:
        snapshot = take_snapshot(round)
        while left := answers_awaited(snapshot["groups"]):
            assert left == len(round.waiting)
            for bet in round.bets.values():
                offered = open_actions(snapshot, bet.seat, bet.answers)
                assert offered == sorted(round.waiting.get(bet.id, []))
                for action in set(Action) - set(offered):
                    with pytest.raises(IllegalAction):
                        round.answer(bet.id, action)
            bet_id, action = next_answer(round, random)
            assert cost_of(round.default_answer(bet_id), rules.step) == 0
            count_answer(group_of(snapshot, round.bets[bet_id].seat, round.bets[bet_id].answers), action)
            round.answer(bet_id, action)
    assert round.status == "settled"


@settings(max_examples=200)
@any_game
def test_an_open_round_looks_the_same_whatever_the_hole_card_but_for_the_peek(rules, random):
    bets, cards = new_record(rules, random).bets, random.choices(DECK, k=400)
    first = Round(rules, bets, iter(cards))
    cards = cards.copy()
    cards[first.hole_index] = random.choice(DECK)
    second = Round(rules, bets, iter(cards))
    while first.waiting and second.waiting:
        assert take_snapshot(first) == take_snapshot(second)
        answer = next_answer(first, random)
        first.answer(*answer)
        second.answer(*answer)
    if first.waiting or second.waiting:
        ended = second if first.waiting else first
        assert (len(ended.dealer), total(ended.dealer).points) == (2, 21)


class OneCard(str):
    """Unlike equal texts, two of these are never the same object."""


@settings(max_examples=300)
@given(rules=rule_sets(), random=st.integers(0, 2**32).map(Random), chart_is_full=st.booleans())
def test_every_hand_at_a_shared_seat_holds_only_cards_that_were_dealt_to_that_hand(rules, random, chart_is_full):
    """A hand is known by its first card, which no split takes from it."""
    if chart_is_full or not rules.forced_split:
        rules = replace(rules, forced_split=parse_rules({"preset": "acite", "forced_split": RESPLITS}).forced_split)
    rules = replace(rules, shared_seats=True, insurance_blocks_double_split=False)
    ranks = random.choice(["8888T3", "AAA9", "2223", "TJQK5"])
    cards = (OneCard(random.choice(ranks) + "S") for _ in range(10_000))
    round, dealt_to = Round(rules, new_record(rules, random).bets, cards), {}
    while True:
        hands = [(bet.seat, hand) for bet in round.bets.values() for hand in bet.hands]
        for _, hand in hands:
            for card in hand.cards[1:]:
                assert dealt_to.setdefault(id(card), hand.cards[0]) is hand.cards[0]
        assert (
            max(Counter(seat for seat, _ in {(seat, id(hand.cards[0])) for seat, hand in hands}).values())
            <= rules.max_hands
        )
        if not round.waiting:
            break
        round.answer(*next_answer(round, random))
