"""Which limits will really apply after a change, to whom and when. It asks `TableConfig.limits_in`, as a bet does."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby
from typing import NamedTuple, Self
from uuid import UUID

from games.models import LimitVersion, Table
from games.tables.config import TableConfig, config_of
from games.tables.models import LimitOverride
from games.tables.overrides import period_text
from operators.approvals.deciding import Change
from wallets.models import Player

MAX_PLAYERS_NAMED = 10


class Interval(NamedTuple):
    """A period in which the limits of one player, or of everybody else, do not change."""

    player: Player | None
    start: datetime
    end: datetime | None
    old: LimitVersion | None
    new: LimitVersion


@dataclass(frozen=True)
class Forecast:
    """The effect of a change for one player, or for all, from `start` to `end`. `after` is its result."""

    table: Table
    after: TableConfig
    currency: str
    player: Player | None
    start: datetime
    end: datetime | None
    now: datetime

    @classmethod
    def of_override(cls, override: LimitOverride, now: datetime, *, cancelled: bool = False) -> Self:
        """Forecasts adding an override, which need not be saved, or cancelling one."""
        table, currency, config = override.table, override.version.currency, config_of(override.table)
        key, start = (currency, override.player_id), max(override.starts_at, now)
        others = [each for each in config.overrides.get(key, ()) if each != override]
        after = replace(config, overrides=config.overrides | {key: others if cancelled else [*others, override]})
        return cls(table, after, currency, override.player, start, override.ends_at, now)

    def intervals(self) -> list[Interval]:
        """Lists the periods. A change for everybody skips players who have their own limits, so those are named."""
        found = list(self._of(self.player))
        named = Player.objects.filter(pk__in=self._players_with_overrides()[:MAX_PLAYERS_NAMED]).order_by("external_id")
        for player in named:
            found += [each for each in self._of(player) if each.new != self._at(self.after, None, each.start)]
        return found

    def rows(self) -> Iterator[Change]:
        for each in self.intervals():
            old = each.old.amounts if each.old else "None"
            yield Change(f"For {self.whom_and_when(each)}", old, f"{each.new.amounts} ({self.type_of(each.new)})")
        if unnamed := len(self._players_with_overrides()[MAX_PLAYERS_NAMED:]):
            yield Change("Further players who keep their player limits", "", f"{unnamed:,}")

    def whom_and_when(self, interval: Interval) -> str:
        others = "all others" if self._players_with_overrides() else "everybody"
        whom = f"the player {interval.player}" if interval.player else others
        return f"{whom}, {period_text(interval.start if interval.start > self.now else None, interval.end, self.table)}"

    def type_of(self, version: LimitVersion) -> str:
        for override in self.after.all_overrides:
            if override.version == version:
                return override.type_name
        return "default limits"

    def _players_with_overrides(self) -> list[UUID]:
        if self.player:
            return []
        return [
            player_id
            for (currency, player_id), overrides in self.after.overrides.items()
            if player_id
            and currency == self.currency
            and any(each.overlaps(self.start, self.end) for each in overrides)
        ]

    def _of(self, player: Player | None) -> Iterator[Interval]:
        before, keys = config_of(self.table), [(self.currency, None), (self.currency, player.id if player else None)]
        overrides = [each for config in (before, self.after) for key in keys for each in config.overrides.get(key, ())]
        edges = {edge for each in overrides for edge in (each.starts_at, each.ends_at) if edge and edge > self.start}
        moments = [self.start, *sorted(edge for edge in edges if not self.end or edge < self.end)]
        runs = groupby(moments, lambda moment: (self._at(before, player, moment), self._at(self.after, player, moment)))
        starts = [(next(run), old, new) for (old, new), run in runs]
        ends = [*(start for start, _, _ in starts[1:]), self.end]
        for (start, old, new), end in zip(starts, ends, strict=True):
            if new:
                yield Interval(player, start, end, old, new)

    def _at(self, config: TableConfig, player: Player | None, moment: datetime) -> LimitVersion | None:
        if self.currency not in config.limits:
            return None
        return config.limits_in(self.currency, player_id=player.id if player else None, now=moment)
