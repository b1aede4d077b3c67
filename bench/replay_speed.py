"""Processor time and memory of `replay --all`, on the configured database: python -m bench.replay_speed

Fill the database first, with `demo --rounds 2000`. On SQLite the time includes the database's own work.
"""

import os
import sys
import time
import tracemalloc
from statistics import median

import django
from django.utils.module_loading import import_string


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()
    replay_everything = import_string("audit.replay.history.replay_everything")  # its models need Django set up
    rates = []
    for _ in range(9):
        start = time.process_time()
        result = replay_everything()
        rates.append(result.rounds / (time.process_time() - start))
    if result.failed or not result.rounds:
        sys.exit("The database needs rounds that replay.")

    peaks: list[int] = []  # so far, after each batch
    tracemalloc.start()
    replay_everything(on_progress=lambda done: peaks.append(tracemalloc.get_traced_memory()[1]))
    half, whole = peaks[len(peaks) // 2], peaks[-1]
    sys.stdout.write(
        f"{result.rounds:,} rounds: {median(rates):,.0f} a second (nine runs, {min(rates):,.0f} to {max(rates):,.0f})\n"
        f"peak memory: {whole / 2**20:.1f} MiB, {whole / half:.2f} times the peak halfway\n"
    )


if __name__ == "__main__":
    main()
