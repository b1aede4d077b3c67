"""`replay --all` on the Celery workers, each of which takes a stretch of the rounds at a time."""

from collections.abc import Iterator
from itertools import pairwise

from audit.replay.history import Key, Progress, Replayed, between
from audit.replay.records import ORDER
from audit.tasks import replay_part
from core.jobs.jobs import spread
from games.models import Round

ROUNDS_IN_A_PART = 10_000


def replay_on_workers(*, on_progress: Progress = lambda done: None) -> Replayed:
    result = Replayed()
    parts = ({"after": after, "through": through} for after, through in pairwise(_bounds()))
    for part in (Replayed(**each) for each in spread(replay_part, parts)):
        result.add(part)
        on_progress(part.rounds + part.skipped_open)
    return result


def _bounds() -> Iterator[Key | None]:
    """Open at both ends, so that each round is in exactly one part, whatever is played meanwhile."""
    bound = None
    yield bound
    while last := between(Round.objects.all(), bound).values_list(*ORDER)[ROUNDS_IN_A_PART - 1 :].first():
        yield (bound := (str(last[0]), last[1]))
    yield None
