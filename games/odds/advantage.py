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
from games.tables.config import TableConfig


class BetRange(NamedTuple):
    currency: str
    min_bet: int
    max_bet: int


@dataclass(frozen=True)
class CounterAdvantage:
    """A card counter's edge at one range of bets."""

    bet_range: BetRange
    result: CounterEdge

    @property
    def limits(self) -> str:
        return f"{self._money(self.bet_range.min_bet)} to {self._money(self.bet_range.max_bet)}"

    @property
    def win_per_100_rounds(self) -> str:
        return self._money(round(self.result.win_per_100_rounds * self.bet_range.min_bet))

    @property
    def warning(self) -> str:
        edge, even = self.result.edge, self.result.break_even_spread
        words = (
            f"At {self.limits} a card counter has the edge: {edge:+.2f}% ± {self.result.std_error:.2f} of their "
            f"initial bets, about {self.win_per_100_rounds} in 100 rounds."
        )
        return f"{words} Counting breaks even at a maximum bet of {even:.1f} times the minimum." if even else words

    def _money(self, amount: int) -> str:
        return format_money(amount, self.bet_range.currency)


@dataclass(frozen=True, kw_only=True)
class Advantage:
    optimal_rtp: float  # of a player who counts nothing, with even money where it gains
    countable: bool
    pending: bool  # the simulation is still to come
    rounds: int = 0  # simulated
    counters: tuple[CounterAdvantage, ...] = ()

    @property
    def warnings(self) -> list[str]:
        beaten = [counter.warning for counter in self.counters if counter.result.beats_table]
        if self.optimal_rtp <= 100:
            return beaten
        return [f"Optimal strategy beats these rules without counting: it returns {self.optimal_rtp:.3f}%.", *beaten]


def bet_ranges_of(config: TableConfig) -> list[BetRange]:
    """Returns the default limits' ranges and, in each currency, any override's range that is the widest."""
    defaults = [BetRange(each.currency, each.min_bet, each.max_bet) for each in config.limits.values()]
    versions = (override.version for override in config.all_overrides)
    every = [BetRange(each.currency, each.min_bet, each.max_bet) for each in versions] + defaults
    widest = {each.currency: each for each in sorted(every, key=lambda each: each.max_bet / each.min_bet)}
    return sorted({*defaults, *widest.values()})


def advantage_of(*, rules: Rules, figures: Figures, ranges: Iterable[BetRange], due_at: datetime) -> Advantage:
    """Never simulates. If no simulation is stored yet, it asks the workers to start one by `due_at`."""
    optimal_rtp = figures.rtp + figures.even_money_gain
    if not rules.can_be_counted:
        return Advantage(optimal_rtp=optimal_rtp, countable=False, pending=False)
    by_count = parse_totals(study_of(rules=rules, due_at=due_at).by_count or {})
    if not by_count:
        return Advantage(optimal_rtp=optimal_rtp, countable=True, pending=True)
    counters = tuple(
        CounterAdvantage(each, counter_edge(by_count, seats=rules.seats, min_bet=each.min_bet, max_bet=each.max_bet))
        for each in ranges
    )
    return Advantage(
        optimal_rtp=optimal_rtp, countable=True, pending=False, rounds=rounds_in(by_count), counters=counters
    )
