from statistics import median, pstdev

import numpy as np
import pytest

from bench.counters import COUNTERS, OTHERS, TABLES, rounds_until_held
from games.engine.rules import PRESETS
from games.maths.counters import POINTS_PER_TRUE_COUNT, Evidence, ShoeState, weigh_shoe
from games.maths.simulation.table import Table


@pytest.mark.parametrize("table", ["acite, 7 seats", "acite, 1 seat"])
def test_counters_are_held_within_1000_rounds_and_other_bettors_are_not(table):
    runs = [rounds_until_held(TABLES[table], COUNTERS | OTHERS, seed) for seed in range(11)]
    assert all(median(run[name] for run in runs) < 1000 for name in COUNTERS)
    assert not any(run[name] for run in runs for name in OTHERS)


def test_bets_that_ignore_the_cards_score_a_standard_normal():
    random, scores = np.random.default_rng(1), []
    for shoe in Table(PRESETS["acite"], np.random.SeedSequence(1)).shoes(30_000):
        bets = random.choice([0, 1, 50], len(shoe)).tolist()
        scores.append(weigh_shoe([state for state, _ in shoe], bets, decks=6, rtp=99.6).std_devs)
    assert (np.mean(scores), pstdev(scores)) == pytest.approx((0, 1), abs=0.07)


def test_a_true_count_is_worth_about_half_a_point():
    by_count = Table(PRESETS["live-shared"], np.random.SeedSequence(1)).play(3_000_000)
    edges, rounds = zip(*((each.result / each.rounds / 7, each.rounds) for each in by_count.values()), strict=True)
    slope = np.polyfit(list(by_count), edges, 1, w=np.sqrt(rounds))[0]
    assert slope == pytest.approx(POINTS_PER_TRUE_COUNT, abs=0.1)


def test_a_spread_too_narrow_to_win_is_not_held_however_well_it_is_timed():
    states, evidence = [ShoeState(312, 0), ShoeState(280, 6), ShoeState(250, -6)], Evidence()
    for _ in range(200):
        evidence = evidence.then(weigh_shoe(states, [1, 2, 1], decks=6, rtp=99.5))
    assert evidence.std_devs > 5
    assert not evidence.beats_shoe
