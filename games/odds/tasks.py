from celery import shared_task
from django.utils import timezone

from core.formats import Json
from core.workers import one_at_a_time
from games.engine.schema import parse_rules
from games.maths.simulation.totals import add_up, totals_json
from games.odds.counter_detection import check_retired_shoes
from games.odds.review import review_tables
from games.odds.studies import make_due_study


@shared_task
@one_at_a_time
def study_rules() -> None:
    make_due_study(now=timezone.now())


@shared_task
@one_at_a_time
def detect_counters() -> None:
    check_retired_shoes(now=timezone.now())


@shared_task
def review_odds() -> None:
    review_tables(now=timezone.now())


@shared_task
def play_chunks(*, rules: Json, chunks: list[list[int]]) -> Json:
    """Plays one part of `simulate --workers`."""
    from games.maths.simulation.run import Chunk, play_chunk  # noqa: PLC0415 - most workers never need Numba

    return totals_json(add_up(play_chunk(parse_rules(rules), Chunk(*chunk)) for chunk in chunks))
