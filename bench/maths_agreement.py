"""Simulated against exact RTP, for each preset and some random rule sets: python -m bench.maths_agreement

Exits 1 if a simulation from fresh shoes is more than three standard errors from the exact figure.
"""

import argparse
import json
import random
import sys
from dataclasses import asdict, replace
from typing import Any

from bench.maths_rules import random_rules
from games.engine.rules import PRESETS, Rules
from games.maths.exact.analysis import analyse
from games.maths.simulation.counting import counter_edge
from games.maths.simulation.run import play, simulate
from games.maths.simulation.totals import summarise


def from_fresh_shoes(rules: Rules, *, rounds: int, seed: int) -> dict[str, Any]:
    exact = analyse(rules)
    fresh = replace(rules, reshuffle="every_round", penetration_percent=None, seats=1)
    simulated = simulate(rules=fresh, rounds=rounds, seed=seed)
    errors = (simulated.rtp - exact.rtp) / simulated.std_error
    return {"errors": errors, "exact": asdict(exact), "simulated": asdict(simulated), "rules": rules.as_json()}


def with_own_shoe(rules: Rules, *, rounds: int, seed: int) -> dict[str, Any]:
    by_count = play(rules=rules, rounds=rounds, seed=seed)
    counters = [counter_edge(by_count, seats=rules.seats, min_bet=1, max_bet=spread) for spread in (10, 500)]
    return {"simulated": asdict(summarise(by_count, seats=rules.seats)), "counters": list(map(asdict, counters))}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10**9, help="from fresh shoes, for each rule set")
    parser.add_argument("--own-shoe-rounds", type=int, default=3 * 10**8, help="for each preset that keeps its shoe")
    parser.add_argument("--random", type=int, default=5, help="how many random rule sets")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    generator = random.Random(options.seed)
    rule_sets = PRESETS | {f"random {number + 1}": random_rules(generator) for number in range(options.random)}
    worst = 0.0
    for seed, (name, rules) in enumerate(rule_sets.items(), options.seed):
        row = from_fresh_shoes(rules, rounds=options.rounds, seed=seed)
        worst = max(worst, abs(row["errors"]))
        write({"name": name, "shoe": "fresh", **row})
    for name, rules in PRESETS.items():
        if rules.reshuffle != "every_round" and options.own_shoe_rounds:
            row = with_own_shoe(rules, rounds=options.own_shoe_rounds, seed=options.seed)
            write({"name": name, "shoe": "own", **row})
    return int(worst > 3)


def write(row: dict[str, Any]) -> None:
    sys.stdout.write(json.dumps(row) + "\n")
    sys.stdout.flush()


if __name__ == "__main__":
    sys.exit(main())
