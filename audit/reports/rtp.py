"""RTP from summed play, in percent. Insurance is a bet of its own, and is left out."""

from collections.abc import Mapping


def actual_rtp(sums: Mapping[str, int]) -> dict[str, float | None]:
    staked = sums["staked"] - sums["insurance_staked"]
    result = sums["returned"] - sums["insurance_returned"] - staked
    return {
        "rtp": 100 + 100 * result / sums["initial_bets"] if staked else None,
        "rtp_total_wagered": 100 + 100 * result / staked if staked else None,
    }
