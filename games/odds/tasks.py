from celery import shared_task

from core.formats import Json
from games.engine.schema import parse_rules
from games.maths.simulation.totals import add_up, totals_json


@shared_task
def play_chunks(*, rules: Json, chunks: list[list[int]]) -> Json:
    """Plays one part of `simulate --workers`."""
    from games.maths.simulation.run import Chunk, play_chunk  # noqa: PLC0415 - most workers never need Numba

    return totals_json(add_up(play_chunk(parse_rules(rules), Chunk(*chunk)) for chunk in chunks))
