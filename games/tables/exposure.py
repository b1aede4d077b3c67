"""Maximum exposure: the most that one round can cost the house."""

from collections.abc import Iterator
from typing import NamedTuple

from core.money import format_money
from games.engine.rules import Rules
from games.models import Table
from games.tables.config import config_of
from operators.approvals.deciding import Change

PER_PLAYER = "Maximum exposure per player"


class Exposure(NamedTuple):
    paid: int  # stakes included
    lost: int  # beyond the stakes


def max_exposure(*, rules: Rules, max_bet: int, seats: int) -> Exposure:
    """Returns an upper bound for the maximum bet on each of these seats, with every hand split, doubled and won."""
    can_split = not rules.forced_split or bool(rules.forced_split.chart)
    hands = rules.max_hands if can_split else 1
    stakes = max(2, hands * (2 if rules.double_after_split else 1))
    bets = max_bet * min(seats, rules.seats)
    return Exposure(paid=2 * stakes * bets, lost=stakes * bets)


def exposure_of(
    table: Table, currency: str, max_bet: int, *, rules: Rules | None = None, seats_per_player: int = 0
) -> dict[str, str]:
    """Returns the exposure as text, by label. The rules and the seats per player default to the table's own."""
    rules = rules or config_of(table).rules

    def on(seats: int) -> str:
        paid, lost = (format_money(each, currency) for each in max_exposure(rules=rules, max_bet=max_bet, seats=seats))
        return f"{paid} (a loss of {lost})"

    found = {PER_PLAYER: on(seats_per_player or table.seats_per_player)}
    if table.is_shared:
        unbounded = "Unlimited, as any number of players share a seat"
        found["Maximum exposure of a full table"] = unbounded if rules.shared_seats else on(rules.seats)
    return found


def exposure_changes(table: Table, *, rules: Rules, seats_per_player: int) -> Iterator[Change]:
    """Compares the exposure in each currency, at the default maximum bet and at any higher override's."""
    config = config_of(table)
    for currency, default in config.limits.items():
        overridden = [each.version.max_bet for each in config.all_overrides if each.version.currency == currency]
        for max_bet in sorted({default.max_bet, max([default.max_bet, *overridden])}):
            old = exposure_of(table, currency, max_bet)
            new = exposure_of(table, currency, max_bet, rules=rules, seats_per_player=seats_per_player)
            for label in new:
                yield Change(f"{label}, at bets of {format_money(max_bet, currency)}", old[label], new[label])
