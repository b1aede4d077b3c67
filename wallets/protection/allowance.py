"""What a player may still do. One set of checks is behind both the table view and the refusals."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from core.errors import Refusal
from core.formats import Json, timestamp, timestamp_or_none
from core.money import format_money
from wallets.protection.models import Limit, Source
from wallets.protection.policy import Policy
from wallets.protection.usage import SECOND, OpenSession, Usage, moment_of

SESSION_CAP = "session"  # a kind of limit that only a profile sets
MONEY_KINDS = (Limit.Kind.STAKE, Limit.Kind.LOSS, SESSION_CAP)


class Block(NamedTuple):
    """Why a stake cannot be made."""

    code: str
    detail: str
    until: datetime | None = None
    status: int = 409

    def as_json(self) -> Json:
        return {"code": self.code, "until": timestamp_or_none(self.until)}

    def refusal(self, field: str | None = None) -> Refusal:
        return Refusal(self.code, self.detail, status=self.status, field=field)


@dataclass(frozen=True)
class LimitUsage:
    """A limit in force, and how much of it is used. Winnings can make a loss limit's `used` negative."""

    limit: Limit
    amount: int
    used: int = 0
    resets_at: datetime | None = None

    @property
    def remaining(self) -> int:
        return max(0, self.amount - self.used)

    def as_json(self, now: datetime) -> Json:
        is_used_up_by_play = self.limit.kind != Limit.Kind.REALITY_CHECK
        return limit_json(self.limit, now) | {
            "used": max(0, self.used) if is_used_up_by_play else None,
            "remaining": self.remaining if is_used_up_by_play else None,
            "resets_at": timestamp_or_none(self.resets_at),
        }

    def block(self, now: datetime) -> Block:
        limit = self.limit
        loosens_at = limit.loosens_at if limit.is_loosening(now) else None
        until = min(filter(None, (self.resets_at, loosens_at)), default=None)
        if limit.kind == Limit.Kind.TIME:
            detail = f"The {limit.source}'s limit of {self.amount / 60:g} minutes a {limit.period} is used up."
            return Block("time_limit_reached", detail, until)
        amount, left = format_money(self.amount, limit.currency), format_money(self.remaining, limit.currency)
        if limit.kind == SESSION_CAP:
            return Block("session_cap_reached", f"At most {amount} may be brought to a session, and {left} is left.")
        detail = f"The {limit.source}'s {limit.kind} limit of {amount} a {limit.period} leaves {left}."
        return Block(f"{limit.kind}_limit_reached", detail, until)


def limit_json(limit: Limit, now: datetime) -> Json:
    pending = {"amount": limit.looser_amount, "at": timestamp_or_none(limit.loosens_at)}
    return {
        "kind": limit.kind,
        "period": limit.period or None,
        "source": limit.source,
        "currency": limit.currency or None,
        "amount": limit.amount_at(now),
        "pending": pending if limit.is_loosening(now) else None,
    }


def limit_usages_of(policy: Policy, usage: Usage, now: datetime) -> list[LimitUsage]:
    """Returns the use of each limit in every currency. It includes the reality check, but not the buy-in cap."""
    limit_usages = [_limit_usage(limit, usage, now) for limit in policy.limits]
    if minutes := policy.profile.reality_check_minutes:
        limit = Limit(source=Source.JURISDICTION, kind=Limit.Kind.REALITY_CHECK, amount=minutes * 60)
        limit_usages.append(LimitUsage(limit, minutes * 60))
    return limit_usages


def exclusion_block(policy: Policy) -> Block | None:
    if not (exclusion := policy.exclusion):
        return None
    how_long = f"until {timestamp(exclusion.ends_at)}" if exclusion.ends_at else "with no end"
    return Block("player_excluded", f"The player is excluded from play {how_long}.", exclusion.ends_at, 403)


def _limit_usage(limit: Limit, usage: Usage, now: datetime) -> LimitUsage:
    amount = limit.amount_at(now) or 0
    if limit.kind == Limit.Kind.REALITY_CHECK:
        return LimitUsage(limit, amount)
    tally = usage.tallies[limit.period]
    used = tally.played // SECOND if limit.kind == Limit.Kind.TIME else tally.staked.get(limit.currency, 0)
    if limit.kind == Limit.Kind.LOSS:  # an open stake counts as lost, so no result can pass the limit
        used -= tally.returned.get(limit.currency, 0)
    return LimitUsage(limit, amount, used, moment_of(tally.end))


class Allowance:
    """What a player may still do in one session. `usage` is None where the policy needs none."""

    def __init__(self, policy: Policy, usage: Usage | None, *, session_id: UUID, currency: str, now: datetime) -> None:
        self.policy, self.usage, self.currency, self.now = policy, usage, currency, now
        self.limit_usages: list[LimitUsage] = []
        if usage:
            self.limit_usages = [
                each for each in limit_usages_of(policy, usage, now) if each.limit.currency in ("", currency)
            ]
            if (cap := policy.session_cap) is not None:
                # The cap has no rate of exchange, so it leaves nothing in any other currency.
                cap = cap if currency == policy.profile.session_cap_currency else 0
                limit = Limit(source=Source.JURISDICTION, kind=SESSION_CAP, currency=currency, amount=cap)
                self.limit_usages.append(
                    LimitUsage(limit, cap, -usage.sessions.get(str(session_id), OpenSession()).net)
                )

    @property
    def most_stake(self) -> int | None:
        if self.policy.exclusions or self._against_currency():
            return 0
        return min((each.remaining for each in self._of_kind(*MONEY_KINDS)), default=None)

    def against_stake(self, amount: int) -> Block | None:
        """Returns what forbids a stake of this size, even in a round that is being played."""
        passed = [each for each in self._of_kind(*MONEY_KINDS) if amount > each.remaining]
        return exclusion_block(self.policy) or self._against_currency() or self._longest(passed) if amount else None

    def against_bet(self, amount: int) -> Block | None:
        """Returns what forbids a new bet. Time limits and reality checks never spoil a hand in play."""
        used_up = [each for each in self._of_kind(Limit.Kind.TIME) if not each.remaining]
        if block := self.against_stake(amount) or self._longest(used_up):
            return block
        if (check := self._reality_check()) and check[1] <= self.now:
            return Block("reality_check_due", "Show the time played, then send POST /v1/play/reality-check.")
        return None

    def against_round(self, round_id: UUID) -> Block | None:
        """Returns what forbids starting this round, for a player who may otherwise bet."""
        if not self.usage:
            return None
        if self.usage.last_round != str(round_id) and (start := self._next_round_at()):
            seconds = self.policy.profile.round_seconds
            return Block("round_too_soon", f"Rounds start {seconds} seconds apart: bet from {timestamp(start)}.", start)
        open_rounds = {round for round, _, _ in self.usage.open_stakes.values()}
        if self.policy.profile.one_table_at_a_time and open_rounds and str(round_id) not in open_rounds:
            return Block("playing_elsewhere", "You can play at one table at a time. Finish your other round first.")
        return None

    def as_json(self) -> Json:
        profile, check = self.policy.profile, self._reality_check()
        return {
            "jurisdiction": profile.jurisdiction,
            "most_stake": self.most_stake,
            "next_round_at": timestamp_or_none(self._next_round_at()),
            "reality_check": check and {"seconds": check[0], "due_at": timestamp(check[1])},
            "playing_since": timestamp(moment_of(self.usage.play.started_at)) if self.usage else None,
            "net": self.usage.play.net.get(self.currency, 0) if self.usage else None,
            "display": {
                "net_position": profile.shows_net_position,
                "elapsed_time": profile.shows_elapsed_time,
                "autoplay": profile.allows_autoplay,
                "celebrate_small_returns": profile.celebrates_small_returns,
            },
            "limits": [each.as_json(self.now) for each in self.limit_usages],
        }

    def _against_currency(self) -> Block | None:
        """There is no rate of exchange, so a personal limit leaves nothing in a currency that has none."""
        limited = {limit.currency for limit in self.policy.limits if limit.player_id and limit.currency}
        if not limited or self.currency in limited:
            return None
        detail = f"The player has a limit in {', '.join(sorted(limited))}. Set one in {self.currency} to stake in it."
        return Block("currency_limit_needed", detail)

    def _of_kind(self, *kinds: str) -> list[LimitUsage]:
        return [each for each in self.limit_usages if each.limit.kind in kinds]

    def _longest(self, limit_usages: list[LimitUsage]) -> Block | None:
        blocks = [each.block(self.now) for each in sorted(limit_usages, key=lambda each: each.remaining)]
        return max(blocks, key=lambda block: block.until or self.now, default=None)

    def _reality_check(self) -> tuple[int, datetime] | None:
        """Returns the reality check's interval in seconds, and when the next is due."""
        seconds = min((each.amount for each in self._of_kind(Limit.Kind.REALITY_CHECK)), default=None)
        if not seconds or not self.usage:
            return None
        return seconds, moment_of(self.usage.play.checked_at) + timedelta(seconds=seconds)

    def _next_round_at(self) -> datetime | None:
        if not self.usage or not (seconds := self.policy.profile.round_seconds):
            return None
        start = self.usage.last_round_at + seconds * SECOND
        return moment_of(start) if start > self.usage.at else None
