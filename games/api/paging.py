from rest_framework.request import Request

from core.api.paging import page, read_cursor
from core.formats import Json
from games.play.history import History, Position


def page_of_rounds(request: Request, history: History, query: Json) -> Json:
    before, limit = read_cursor(query.pop("cursor", None), Position.parse), query.pop("limit")
    found = history.positions(before=before, limit=limit + 1, **query)
    shown = found[:limit]
    rounds = history.rounds([position.round_id for position in shown])
    return page(request, rounds, position=str(shown[-1]) if shown else None, more=len(found) > limit)
