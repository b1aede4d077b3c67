import random
from dataclasses import replace

import pytest
from numpy.random import SeedSequence

from games.engine.rules import PRESETS
from games.maths.exact.analysis import analyse
from games.maths.monitor import FALSE_ALARM_RATE, SettledBet, Sums, band, judge_together
from games.maths.simulation.table import Table
from games.maths.simulation.totals import Totals

EUROPEAN = PRESETS["european"]
SEVEN_SEATS = replace(PRESETS["live-shared"], reshuffle="every_round", penetration_percent=None)


@pytest.fixture(scope="module")
def figures():
    return analyse(EUROPEAN)


def judge(*, sums, figures):
    return judge_together(parts=[(sums, figures)])


def played(table, *, rounds, seats=1, amount=100, crowd=1):
    """Simulated rounds with `crowd` bets of `amount` on each seat."""
    totals = sum(table.play(rounds).values(), Totals())
    on_seat = amount * crowd
    return Sums(
        rounds=rounds,
        amount=rounds * seats * on_seat,
        round_squares=rounds * (seats * on_seat) ** 2,
        seat_squares=rounds * seats * on_seat**2,
        result=totals.result * on_seat // 100,
    )


@pytest.mark.parametrize(("games", "points"), [(50_000, 4.90862), (100_000, 3.47092), (1_000_000, 1.09760)])
def test_the_regulators_worked_example(games, points, figures):
    assert band(std_dev=5.6, rounds=games) == pytest.approx(points, abs=0.000005)
    sums = Sums(rounds=games, amount=games, round_squares=games, seat_squares=games)
    assert judge(sums=sums, figures=replace(figures, std_dev=5.6)).band == pytest.approx(points, abs=0.000005)


def test_a_round_is_summed_by_seat_and_as_a_whole():
    bets = [SettledBet(1, 100, -100), SettledBet(1, 300, 300, 12.5), SettledBet(4, 200, 0)]
    assert Sums.of_round(bets) + Sums() == Sums(1, 600, 600**2, 400**2 + 200**2, 200, 12.5)


def test_one_large_bet_among_small_ones_leaves_few_effective_rounds(figures):
    sums = sum((Sums.of_round([SettledBet(1, amount, -amount)]) for amount in [100] * 1000 + [50_000]), Sums())
    verdict = judge(sums=sums, figures=figures)
    assert verdict.effective_rounds == pytest.approx(150_000**2 / (1000 * 100**2 + 50_000**2))
    assert verdict.status == "too_few_rounds"


@pytest.mark.parametrize(
    ("rules", "stakes"),
    [
        (EUROPEAN, {100: 1000}),
        (EUROPEAN, {100: 900, 5000: 150}),
        (SEVEN_SEATS, {100: 300}),
    ],
    ids=["equal bets", "unequal bets", "a crowd on seven seats"],
)
def test_an_honest_table_alerts_at_the_stated_rate(rules, stakes):
    table, figures, windows = Table(rules, SeedSequence(1)), analyse(rules), 4000
    statuses = []
    for _ in range(windows):
        parts = (played(table, rounds=n, seats=rules.seats, amount=bet, crowd=rules.seats) for bet, n in stakes.items())
        statuses.append(judge(sums=sum(parts, Sums()), figures=figures).status)
    for side in ("below", "above"):
        assert statuses.count(side) / windows == pytest.approx(FALSE_ALARM_RATE / 2, abs=0.0075)


def test_a_table_that_pays_six_to_five_and_declares_three_to_two_is_caught(figures):
    table = Table(replace(EUROPEAN, blackjack_pays="6:5"), SeedSequence(1))
    verdicts = [judge(sums=played(table, rounds=200_000), figures=figures) for _ in range(20)]
    assert {verdict.status for verdict in verdicts} == {"below"}
    assert sum(verdict.luck for verdict in verdicts) / 20 == pytest.approx(-1.36, abs=0.2)


def test_mistakes_lower_the_actual_rtp_but_never_alert(figures):
    generator = random.Random(1)
    bets = [SettledBet(1, 100, generator.choice([-100, -100, 100]), mistakes=33.0) for _ in range(3000)]
    verdict = judge(sums=sum((Sums.of_round([bet]) for bet in bets), Sums()), figures=figures)
    assert (verdict.status, verdict.mistakes) == ("within", pytest.approx(33))
    assert verdict.actual_rtp == pytest.approx(verdict.theoretical_rtp - verdict.mistakes + verdict.luck)
    assert verdict.chance > FALSE_ALARM_RATE
