"""Many rounds together: how much of a loss was the house edge, the decisions, and the cards."""

from typing import NamedTuple

from django.db.models import Sum

from audit.disputes.models import Dispute
from audit.disputes.telling.voice import Voice
from audit.monitor.splits import Split, split_of_bets
from games.models import Bet


class Streak(NamedTuple):
    totals: list[tuple[str, str]]
    split_title: str
    split: list[tuple[str, str]]  # these add up to the result
    remark: str


def streaks_of(say: Voice, dispute: Dispute) -> list[Streak]:
    """One for each currency, and none for a single round."""
    if dispute.rounds.count() < 2:
        return []
    return [_streak(say, dispute, currency, split) for currency, split in split_of_bets(dispute.bets).items()]


def _streak(say: Voice, dispute: Dispute, currency: str, split: Split) -> Streak:
    def lines(amounts: dict[str, int]) -> list[tuple[str, str]]:
        return [(say(f"streak.{key}"), say.money(amount, currency)) for key, amount in amounts.items()]

    settled = dispute.bets.filter(currency=currency, status=Bet.Status.SETTLED)
    totals = settled.aggregate(staked=Sum("staked"), returned=Sum("returned"))
    totals["result"] = totals["returned"] - totals["staked"]
    parts = {
        "edge": split.expected,
        "mistakes": split.server_mistakes - split.mistakes,
        "timeouts": -split.server_mistakes,
        "luck": split.luck,
    }
    if split.insurance_result:
        parts["insurance"] = split.insurance_result
    rounds = (say("streak.rounds"), say.number(split.rounds))
    remark = f"{say('streak.explained')} {_chance(say, split)}"
    return Streak([rounds, *lines(totals)], say("streak.split"), lines(parts), remark)


def _chance(say: Voice, split: Split) -> str:
    if split.luck >= 0:
        return say("streak.chance_good")
    if split.verdict.status == "too_few_rounds":
        return say("streak.too_few")
    percent = 100 * split.verdict.chance / 2  # the verdict's chance is of straying either way
    figure = say.number(percent, "@@") if percent >= 0.01 else f"< {say.number(0.01, '@')}"
    return f"{say('streak.chance', percent=figure)} {say('streak.caveat')}"
