"""Reading a round's record, and giving it to the engine."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any
from uuid import UUID

from django.db.models import F, QuerySet

from core.statements import Prepared
from games.engine import round as engine
from games.engine.shoe import Draw, Seeds
from games.models import Bet, Decision, Round, Shoe
from games.seeds import secret_seeds
from games.tables.terms import rule_book

_DECISION_FIELDS = ("turn", "action", "made_by", "deadline", "made_at")


def with_decisions(bets: QuerySet[Bet]) -> list[Bet]:
    """The bets in the order placed, each with `made`. One statement, so that a reader with no lock sees one moment."""
    return _gather(_joined(bets))


def bets_in(round: Round, *, of_players: set[UUID] | None = None) -> list[Bet]:
    """As `with_decisions`."""
    return _gather(_all_rows(round.id) if of_players is None else _rows_of_players(round.id, of_players))


@Prepared
def _all_rows(round_id: UUID) -> QuerySet[Bet]:
    return _joined(Bet.objects.filter(round_id=round_id))


@Prepared
def _rows_of_players(round_id: UUID, player_ids: set[UUID]) -> QuerySet[Bet]:
    return _joined(Bet.objects.filter(round_id=round_id, player_id__in=player_ids))


def _joined(bets: QuerySet[Bet]) -> QuerySet[Any]:
    joined: QuerySet[Any] = bets.annotate(**{f"its_{name}": F(f"decisions__{name}") for name in _DECISION_FIELDS})
    return joined.order_by("number", "its_turn")


def _gather(rows: Iterable[Any]) -> list[Bet]:
    found: dict[UUID, Bet] = {}
    for row in rows:
        row.made = []
        bet = found.setdefault(row.id, row)
        if row.its_turn is not None:
            bet.made.append(Decision(bet_id=bet.id, **{name: getattr(row, f"its_{name}") for name in _DECISION_FIELDS}))
    return list(found.values())


def standing(bets: Iterable[Bet]) -> list[Bet]:
    return [bet for bet in bets if bet.status != Bet.Status.TAKEN_BACK]


def run_engine(
    round: Round, shoe: Shoe, bets: Sequence[Bet], second_shoe: Callable[[], Shoe]
) -> tuple[engine.Round, Draw]:
    """Deal the round from its seeds and give each bet its answers. `second_shoe` is asked for if the first runs out."""

    def next_seeds() -> Seeds:
        return secret_seeds(second_shoe())

    draw = Draw(
        decks=shoe.decks,
        seeds=secret_seeds(shoe),
        position=round.position,
        left_out=shoe.left_out.split(),
        next_seeds=next_seeds,
    )
    bets = standing(bets)
    rules = rule_book(round.rule_version_id).rules
    dealt = engine.Round(rules, [(str(bet.id), bet.seat, bet.amount) for bet in bets], draw, round.engine_version)
    dealt.follow({str(bet.id): bet.answers for bet in bets})
    return dealt, draw
