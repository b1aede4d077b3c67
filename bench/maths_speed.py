"""Processor time of the analysis and the simulator, beside the engine's: python -m bench.maths_speed"""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import median

from games.engine.round import Round
from games.engine.rules import PRESETS, Rules
from games.engine.shuffle import shuffled
from games.maths.exact.analysis import analyse, rule_costs
from games.maths.exact.strategy import optimal_strategy
from games.maths.simulation.run import simulate

SLOWEST = replace(PRESETS["european"], dealer_hits_soft_17=True, max_hands=4, resplit_aces=True)
SIMULATED_BETS, ENGINE_ROUNDS = 5_000_000, 2000


def seconds(work: Callable[[], object]) -> float:
    """Returns the median time of five runs, which leaves out the one that compiles."""
    times = []
    for _ in range(5):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return median(times)


def analyse_afresh(rules: Rules) -> None:
    optimal_strategy.cache_clear()
    analyse(rules)


def play_through_engine(rules: Rules) -> None:
    bets = [(str(seat), seat, rules.step) for seat in range(1, rules.seats + 1)]
    for number in range(ENGINE_ROUNDS):
        round = Round(rules, bets, shuffled(decks=rules.decks, server_seed=bytes(32), client_seed=str(number)))
        while bet_id := next(iter(round.waiting), None):
            round.answer(bet_id, round.default_answer(bet_id))


def main() -> None:
    for name, rules in (PRESETS | {"slowest to analyse": SLOWEST}).items():
        rounds = SIMULATED_BETS // rules.seats
        rate = rounds / seconds(partial(simulate, rules=rules, rounds=rounds, seed=1, jobs=1))
        engine_rate = ENGINE_ROUNDS / seconds(partial(play_through_engine, rules))
        sys.stdout.write(
            f"{name}: analysis {seconds(partial(analyse_afresh, rules)):.3f} s, "
            f"rule costs {seconds(partial(rule_costs, rules)):.2f} s; "
            f"{rate / 1e6:.1f} million {rules.seats}-seat rounds a second, {rate / engine_rate:.0f} times the engine\n"
        )


if __name__ == "__main__":
    main()
