"""What a player has staked, lost and played, folded from the events of their stream. It reads no database.

Whoever moves a player's money writes an event, so no payout, timeout or void needs to know about limits.
"""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from core.events.kinds import Body
from wallets import event_kinds as kinds

# Times are whole microseconds since 1970, which JSON keeps exactly.
SECOND = 1_000_000
BREAK = 15 * 60 * SECOND  # this long with no session open ends continuous play
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

_SESSION_KINDS = (kinds.SESSION_OPENED, kinds.SESSION_EXTENDED, kinds.SESSION_CLOSED, kinds.REALITY_CHECK_ACKNOWLEDGED)
COUNTED_KINDS = (kinds.MONEY_STAKE, kinds.MONEY_PAYOUT, kinds.MONEY_REFUND, kinds.LIMIT_REACHED, *_SESSION_KINDS)


class UsageEvent(NamedTuple):
    """The parts of an event that `Usage` counts."""

    kind: str
    time: datetime
    actor: str
    subject: str
    body: Body


def micros(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(microseconds=1)


def moment_of(microseconds: int) -> datetime:
    return _EPOCH + timedelta(microseconds=microseconds)


def bounds(period: str, at: int, time_zone: str) -> tuple[int, int]:
    """Returns the start and end of the calendar day, week (from Monday) or month that holds this time."""
    zone = ZoneInfo(time_zone)
    first = moment_of(at).astimezone(zone).date()
    if period == "day":
        following = first + timedelta(days=1)
    elif period == "week":
        first -= timedelta(days=first.weekday())
        following = first + timedelta(days=7)
    else:
        first = first.replace(day=1)
        following = (first + timedelta(days=31)).replace(day=1)
    return micros(datetime.combine(first, time(), zone)), micros(datetime.combine(following, time(), zone))


def limit_key(limit: kinds.LimitReached) -> str:
    return f"{limit.kind} {limit.source} {limit.currency} {limit.amount}"


@dataclass
class Tally:
    """A period's totals. A return counts in the period of its stake, so it adds nothing to a day that began since."""

    start: int = 0
    end: int = 0
    staked: dict[str, int] = field(default_factory=dict)
    returned: dict[str, int] = field(default_factory=dict)
    played: int = 0
    reached: list[str] = field(default_factory=list)  # the limits of which the operator has been told


@dataclass
class OpenSession:
    expires_at: int = 0
    net: int = 0


@dataclass
class ContinuousPlay:
    """Play across sessions and tables, which lasts until the player takes a BREAK."""

    started_at: int = 0
    checked_at: int = 0  # its start, or its last reality check
    seen_at: int = 0  # the last moment with a session open
    net: dict[str, int] = field(default_factory=dict)

    def add(self, currency: str, amount: int) -> None:
        self.net[currency] = self.net.get(currency, 0) + amount


@dataclass
class Usage:
    time_zone: str
    idle_seconds: int
    at: int = 0
    tallies: dict[str, Tally] = field(default_factory=lambda: {name: Tally() for name in ("day", "week", "month")})
    sessions: dict[str, OpenSession] = field(default_factory=dict)
    play: ContinuousPlay = field(default_factory=ContinuousPlay)
    open_stakes: dict[str, tuple[str, str, int]] = field(default_factory=dict)  # the round, session and time of each
    last_round: str = ""
    last_round_at: int = 0

    def dump(self) -> str:
        return json.dumps(self, default=vars, separators=(",", ":"))

    @classmethod
    def load(cls, text: str) -> "Usage":
        stored = json.loads(text)
        stored["tallies"] = {period: Tally(**tally) for period, tally in stored["tallies"].items()}
        stored["sessions"] = {session: OpenSession(**each) for session, each in stored["sessions"].items()}
        stored["play"] = ContinuousPlay(**stored["play"])
        return cls(**stored)

    @property
    def running_until(self) -> int:
        """When the last open session expires. Playing time counts until then, once, however late it is closed."""
        return max((each.expires_at for each in self.sessions.values()), default=0)

    def advance(self, to: datetime) -> None:
        """Moves the clock, never backwards. A request that waited across midnight counts in the new day."""
        at = max(self.at, micros(to))
        for period, tally in self.tallies.items():
            if at >= tally.end:
                tally = self.tallies[period] = Tally(*bounds(period, at, self.time_zone))
            tally.played += max(0, min(at, self.running_until) - max(self.at, tally.start))
        self.play.seen_at = max(self.play.seen_at, min(at, self.running_until))
        self.at = at

    def count(self, event: UsageEvent) -> None:
        self.advance(event.time)
        match event.body:
            case kinds.MoneyMoved() if event.kind == kinds.MONEY_STAKE:
                self._stake(event, event.body)
            case kinds.MoneyMoved():
                self._release(event, event.body)
            case kinds.LimitReached(period=str(period)):
                self.tallies[period].reached.append(limit_key(event.body))
            case _ if event.kind == kinds.SESSION_CLOSED:
                self.sessions.pop(event.subject, None)
            case _ if event.kind == kinds.REALITY_CHECK_ACKNOWLEDGED:
                self.play.checked_at = self.at
            case _ if event.kind in (kinds.SESSION_OPENED, kinds.SESSION_EXTENDED):
                self._keep_alive(event.subject)

    def _stake(self, event: UsageEvent, moved: kinds.MoneyMoved) -> None:
        session, currency, amount = event.actor.removeprefix("session:"), moved.currency, -moved.amount
        for tally in self.tallies.values():
            tally.staked[currency] = tally.staked.get(currency, 0) + amount
        self._keep_alive(session).net -= amount
        self.play.add(currency, -amount)
        self.open_stakes[_stake_key(moved)] = (event.subject, session, self.at)
        if moved.stake == 0 and event.subject != self.last_round:
            self.last_round, self.last_round_at = event.subject, self.at

    def _release(self, event: UsageEvent, moved: kinds.MoneyMoved) -> None:
        _, session, staked_at = self.open_stakes.pop(_stake_key(moved), ("", "", 0))
        currency, amount = moved.currency, moved.amount
        for tally in self.tallies.values():
            if staked_at < tally.start:
                continue
            if event.kind == kinds.MONEY_REFUND:
                tally.staked[currency] -= amount
            else:
                tally.returned[currency] = tally.returned.get(currency, 0) + amount
        if session in self.sessions:
            self.sessions[session].net += amount
        if staked_at >= self.play.started_at:
            self.play.add(currency, amount)

    def _keep_alive(self, session: str) -> OpenSession:
        if self.at >= self.play.seen_at + BREAK:
            self.play = ContinuousPlay(self.at, self.at, self.at)
        alive = self.sessions.setdefault(session, OpenSession())
        alive.expires_at = self.at + self.idle_seconds * SECOND
        return alive


def _stake_key(moved: kinds.MoneyMoved) -> str:
    return f"{moved.bet}/{moved.stake}"
