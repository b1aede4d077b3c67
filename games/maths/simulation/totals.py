"""What simulated rounds add up to. Whole numbers, so the order in which chunks are added changes nothing."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from math import sqrt

MAX_TRUE_COUNT = 12  # true counts beyond it, either way, are put with it
TRUE_COUNTS = range(-MAX_TRUE_COUNT, MAX_TRUE_COUNT + 1)


@dataclass(frozen=True)
class Totals:
    """Money is in percent of the initial bet, and a result is what is returned less what is staked."""

    rounds: int = 0
    staked: int = 0
    result: int = 0
    round_squares: int = 0  # of each round's result, all seats together
    seat_squares: int = 0  # of each seat's result

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(**{name: value + getattr(other, name) for name, value in vars(self).items()})


@dataclass(frozen=True, kw_only=True)
class Simulation:
    rounds: int
    seats: int
    rtp: float  # percent of the initial bet
    std_error: float  # of `rtp`; taken over rounds, since the seats of a round share a dealer
    rtp_total_wagered: float  # percent of all money staked
    std_dev: float  # of one bet's result, in initial bets


def add_up(parts: Iterable[Mapping[int, Totals]]) -> dict[int, Totals]:
    """Each part, and the result, holds sums by true count."""
    by_count: defaultdict[int, Totals] = defaultdict(Totals)
    for part in parts:
        for count, totals in part.items():
            by_count[count] += totals
    return dict(sorted(by_count.items()))


def rounds_in(by_count: Mapping[int, Totals]) -> int:
    return sum(totals.rounds for totals in by_count.values())


def totals_json(by_count: Mapping[int, Totals]) -> dict[str, dict[str, int]]:
    return {str(count): asdict(totals) for count, totals in by_count.items()}


def parse_totals(data: Mapping[str, Mapping[str, int]]) -> dict[int, Totals]:
    return dict(sorted((int(count), Totals(**totals)) for count, totals in data.items()))


def summarise(by_count: Mapping[int, Totals], *, seats: int) -> Simulation:
    totals = sum(by_count.values(), Totals())
    bets = totals.rounds * seats
    round_variance = (totals.round_squares * totals.rounds - totals.result**2) / totals.rounds**2
    return Simulation(
        rounds=totals.rounds,
        seats=seats,
        rtp=100 + totals.result / bets,
        std_error=sqrt(round_variance / totals.rounds) / seats,
        rtp_total_wagered=100 * (1 + totals.result / totals.staked),
        std_dev=sqrt(totals.seat_squares * bets - totals.result**2) / bets / 100,
    )
