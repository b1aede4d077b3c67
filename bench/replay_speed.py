"""Speed and memory of `replay --all`, on the configured database: python -m bench.replay_speed

Fill the database first, with `demo --rounds 20000`. SQLite works inside this process. PostgreSQL's work shows only on
the clock, since the replay waits for it.
"""

import sys
import time
import tracemalloc
from importlib import import_module
from statistics import median

from config.startup import load_django

RUNS = 9


def main() -> None:
    load_django()
    history = import_module("audit.replay.history")  # its models need Django set up
    rounds = import_module("games.models").Round.objects.all()
    by_clock, by_processor = [], []
    for _ in range(RUNS):
        clock, processor = time.perf_counter(), time.process_time()
        result = history.replay_rounds(rounds=rounds)
        by_clock.append(result.rounds / (time.perf_counter() - clock))
        by_processor.append(result.rounds / (time.process_time() - processor))
        if result.failed or not result.rounds:
            sys.exit("The database needs rounds that replay.")

    tracemalloc.start()
    kept = [tracemalloc.get_traced_memory()[0] for _ in history.replay_batches(rounds)]  # after each batch
    peak = tracemalloc.get_traced_memory()[1]
    sys.stdout.write(
        f"{result.rounds:,} rounds, {RUNS} times\n"
        f"in a second on the clock: {_median_and_range(by_clock)}\n"
        f"in a second of this process's own time: {_median_and_range(by_processor)}\n"
        f"memory: {peak / 2**20:.1f} MiB at its peak; between batches {kept[0] / 2**20:.1f} MiB at first, "
        f"and {max(kept) / 2**20:.1f} at most\n"
    )


def _median_and_range(rates: list[float]) -> str:
    return f"{median(rates):,.0f} ({min(rates):,.0f} to {max(rates):,.0f})"


if __name__ == "__main__":
    main()
