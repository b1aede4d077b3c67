"""The chips that a table offers where its manager names none."""

from math import gcd

from core.currencies import DECIMALS

MAX_CHIPS = 8

# In thousandths of a major unit: 0.10, 0.50, 1, 5, 10, 25, 100, 500, 1,000, 5,000 and so on, as casinos have them.
_DENOMINATIONS = (100, 500, *(value * 1000**power for power in range(1, 6) for value in (1, 5, 10, 25, 100, 500)))


def default_chips(*, currency: str, min_bet: int, max_bet: int) -> list[int]:
    """Returns the denominations from the largest that divides the minimum bet up to the maximum bet."""
    # Every step divides both 100 and the minimum bet, so a multiple of this suits any rules that the minimum suits.
    unit = gcd(min_bet, 100)
    in_minor_units = (each * 10 ** DECIMALS[currency] // 1000 for each in _DENOMINATIONS)
    chips = [chip for chip in in_minor_units if 0 < chip <= max_bet and chip % unit == 0]
    smallest = max((chip for chip in chips if min_bet % chip == 0), default=unit)
    return [smallest, *(chip for chip in chips if chip > smallest)][:MAX_CHIPS]
