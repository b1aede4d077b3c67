"""RTP from summed play, in percent. Insurance is a bet of its own, and is left out."""

from collections.abc import Sequence
from math import hypot
from typing import Any

from games.maths.monitor import LEAST_ROUNDS, Sums, judge
from games.tables.terms import rule_book

STANDINGS = ("within", "below", "above", "too_few_rounds")
_KEYS = ("rtp", "rtp_total_wagered", "theoretical_rtp", "theoretical_rtp_total_wagered", "band", "standing")

# The sums of some days under one rule version, by the names of `PlayDay`'s fields.
Part = dict[str, Any]


def rtp_of(parts: Sequence[Part]) -> dict[str, Any]:
    """Rule versions are weighted by what was bet under each. Their rounds are independent, so variances add."""
    parts = [part for part in parts if part["rounds"]]
    if not parts:
        return dict.fromkeys(_KEYS)
    initial = sum(part["initial_bets"] for part in parts)
    staked = sum(part["staked"] - part["insurance_staked"] for part in parts)
    result = sum(part["returned"] - part["insurance_returned"] for part in parts) - staked

    theory = mean_stake = band = 0.0
    for part in parts:
        figures, weight = rule_book(part["rule_version_id"]).figures, part["initial_bets"] / initial
        sums = Sums(part["rounds"], part["initial_bets"], part["round_squares"], part["seat_squares"])
        verdict = judge(sums=sums, figures=figures)
        theory += weight * figures.rtp
        mean_stake += weight * figures.mean_stake
        band = hypot(band, weight * verdict.band if verdict else 0)

    actual, effective_rounds = 100 + 100 * result / initial, initial**2 / sum(part["round_squares"] for part in parts)
    return {
        "rtp": actual,
        "rtp_total_wagered": 100 + 100 * result / staked,
        "theoretical_rtp": theory,
        "theoretical_rtp_total_wagered": 100 + (theory - 100) / mean_stake,
        "band": band,
        "standing": _standing(actual - theory, band) if effective_rounds >= LEAST_ROUNDS else "too_few_rounds",
    }


def _standing(gap: float, band: float) -> str:
    if abs(gap) <= band:
        return "within"
    return "below" if gap < 0 else "above"
