"""Runs a long simulation on the Celery workers. They play the chunks that one machine would, for the same sums."""

from collections.abc import Callable, Iterator
from itertools import islice

from core.formats import Json
from core.jobs.jobs import run_job
from games.engine.rules import Rules
from games.maths.simulation.run import CHUNK_ROUNDS, chunks
from games.maths.simulation.totals import Totals, add_up, parse_totals, rounds_in
from games.odds.tasks import play_chunks

MAX_CHUNKS_IN_PART = 20  # seconds of play, beside which the cost of handing it out is small
MIN_PARTS = 64  # where there are enough chunks, so that a short run still reaches every worker


def play_on_workers(*, rules: Rules, rounds: int, seed: int, advance: Callable[[int], object]) -> dict[int, Totals]:
    """Returns the sums by true count. `advance` is called with the rounds of each part as it comes back."""
    by_count: dict[int, Totals] = {}
    for played in map(parse_totals, run_job(play_chunks, _parts(rules, rounds, seed))):
        by_count = add_up([by_count, played])
        advance(rounds_in(played))
    return by_count


def _parts(rules: Rules, rounds: int, seed: int) -> Iterator[Json]:
    size = min(max(1, rounds // CHUNK_ROUNDS // MIN_PARTS), MAX_CHUNKS_IN_PART)
    pending = chunks(rounds=rounds, seed=seed)
    while part := list(islice(pending, size)):
        yield {"rules": rules.as_json(), "chunks": part}
