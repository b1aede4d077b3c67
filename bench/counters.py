"""How soon card counters are held, and how seldom other bettors are: `python -m bench.counters [PLAYERS]`."""

import json
import sys
from collections.abc import Callable
from dataclasses import replace
from random import Random
from statistics import median

import numpy as np

from games.engine.rules import PRESETS, Rules
from games.maths.counters import Evidence, ShoeState, weigh_shoe
from games.maths.exact.analysis import analyse
from games.maths.simulation.table import Table

ROUNDS, MAX_BET = 10_000, 500
ACITE = PRESETS["acite"]
TABLES = {
    "acite, 7 seats": ACITE,
    "acite, 1 seat": replace(ACITE, seats=1),
    "live-shared, 7 seats": PRESETS["live-shared"],
    "acite with 1 deck, 1 seat": replace(ACITE, decks=1, seats=1),
}
# The next bet, from the shoe, the last bet, its result and a source of chance. 0 sits the round out.
Bettor = Callable[[ShoeState, float, int, Random], float]
COUNTERS: dict[str, Bettor] = {
    "1 or 500": lambda shoe, bet, result, random: MAX_BET if shoe.true_count >= 2 else 1,
    "1 to 12": lambda shoe, bet, result, random: min(12, max(1, 2 * int(shoe.true_count))),
    # Large bets at slightly poor counts, early in a six-deck shoe, cost little and look like chance.
    "with cover": lambda shoe, bet, result, random: (
        MAX_BET if (shoe.running_count < 0 if shoe.cards_left > 187 else shoe.true_count >= 3) else 1
    ),
    "sits out": lambda shoe, bet, result, random: 10 if shoe.true_count >= 1 else 0,
}
OTHERS: dict[str, Bettor] = {
    "flat": lambda shoe, bet, result, random: 10,
    "Martingale": lambda shoe, bet, result, random: min(MAX_BET, 2 * bet) if result < 0 else 1 if result else bet,
    "random": lambda shoe, bet, result, random: 1 + int(random.random() * MAX_BET),
    "random, sits out": lambda shoe, bet, result, random: 10 * (random.random() < 0.5),
}


def rounds_until_held(
    rules: Rules, bettors: dict[str, Bettor], seed: int, rounds: int = ROUNDS
) -> dict[str, int | None]:
    """For one player of each kind at the same run of shoes: the rounds dealt until the hold, or None."""
    shoes, rtp = Table(rules, np.random.SeedSequence(seed)).shoes(rounds), analyse(rules).rtp
    held: dict[str, int | None] = dict.fromkeys(bettors)
    for name, bettor in bettors.items():
        evidence, random, bet, result, dealt = Evidence(), Random(seed), 1.0, 0, 0
        for shoe in shoes:
            bets = []
            for state, next_result in shoe:
                bets.append(bet := bettor(state, bet, result, random))
                result = next_result
            dealt += len(shoe)
            evidence = evidence.then(weigh_shoe([state for state, _ in shoe], bets, decks=rules.decks, rtp=rtp))
            if evidence.beats_shoe:
                held[name] = dealt
                break
    return held


def main(players: int) -> None:
    for table, rules in TABLES.items():
        runs = [rounds_until_held(rules, COUNTERS | OTHERS, seed) for seed in range(players)]
        medians = {name: median(run[name] or ROUNDS for run in runs) for name in COUNTERS}
        held = {name: sum(run[name] is not None for run in runs) for name in OTHERS}
        sys.stdout.write(
            json.dumps({"table": table, "players": players, "median_rounds": medians, "held": held}) + "\n"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
