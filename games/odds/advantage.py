"""Whether a table's rules and limits give a player the edge, and how to say so to its manager."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from core.money import format_money
from games.engine.rules import Rules
from games.maths.figures import Figures
from games.maths.simulation.counting import CounterEdge, counter_edge
from games.maths.simulation.totals import parse_totals, rounds_in
from games.odds.studies import study_of
from games.tables.terms import Terms


class Span(NamedTuple):
    currency: str
    min_bet: int
    max_bet: int


@dataclass(frozen=True)
class Counter:
    """What a card counter makes of one span of limits."""

    span: Span
    result: CounterEdge

    @property
    def limits(self) -> str:
        return f"{self._money(self.span.min_bet)} to {self._money(self.span.max_bet)}"

    @property
    def win_per_100_rounds(self) -> str:
        return self._money(round(self.result.win_per_100_rounds * self.span.min_bet))

    @property
    def warning(self) -> str:
        edge, even = self.result.edge, self.result.break_even_spread
        words = (
            f"At {self.limits} a card counter has the edge: {edge:+.2f}% ± {self.result.std_error:.2f} of their "
            f"initial bets, about {self.win_per_100_rounds} in 100 rounds."
        )
        return f"{words} Counting breaks even at a maximum bet of {even:.1f} times the minimum." if even else words

    def _money(self, amount: int) -> str:
        return format_money(amount, self.span.currency)


@dataclass(frozen=True, kw_only=True)
class Advantage:
    best_rtp: float  # of a player who counts nothing, with even money where it gains
    countable: bool
    pending: bool  # the simulation is still to come
    rounds: int = 0  # simulated
    counters: tuple[Counter, ...] = ()

    @property
    def warnings(self) -> list[str]:
        beaten = [counter.warning for counter in self.counters if counter.result.beats_table]
        if self.best_rtp <= 100:
            return beaten
        return [f"Best play beats these rules without counting: it returns {self.best_rtp:.3f}%.", *beaten]


def spans_of(terms: Terms) -> list[Span]:
    """The standing limits, and in each currency the widest for a period or a player, if it is wider still."""
    standing = [Span(each.currency, each.min_bet, each.max_bet) for each in terms.limits.values()]
    versions = (special.version for special in terms.all_specials)
    every = [Span(each.currency, each.min_bet, each.max_bet) for each in versions] + standing
    widest = {span.currency: span for span in sorted(every, key=lambda span: span.max_bet / span.min_bet)}
    return sorted({*standing, *widest.values()})


def advantage_of(*, rules: Rules, figures: Figures, spans: Iterable[Span], due_at: datetime) -> Advantage:
    """Quick. If there is no simulation yet, it asks the workers to start on one by `due_at`."""
    best_rtp = figures.rtp + figures.even_money_gain
    if not rules.can_be_counted:
        return Advantage(best_rtp=best_rtp, countable=False, pending=False)
    by_count = parse_totals(study_of(rules=rules, due_at=due_at).by_count or {})
    if not by_count:
        return Advantage(best_rtp=best_rtp, countable=True, pending=True)
    counters = tuple(
        Counter(span, counter_edge(by_count, seats=rules.seats, min_bet=span.min_bet, max_bet=span.max_bet))
        for span in spans
    )
    return Advantage(best_rtp=best_rtp, countable=True, pending=False, rounds=rounds_in(by_count), counters=counters)
