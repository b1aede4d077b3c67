"""The figures that a rule version is stored with, and what players are told of them."""

from dataclasses import asdict
from functools import lru_cache

from events.formats import Json
from games.engine.rules import Rules
from games.maths.exact.analysis import analyse
from games.maths.figures import ASSUMPTIONS, Figures
from operators.models import Operator


@lru_cache(maxsize=1024)
def figures_for(rules: Rules) -> Figures:
    """Takes up to a fifth of a second the first time, so ask before taking a lock."""
    return analyse(rules)


def vetted_figures(*, operator: Operator, rules: Rules) -> Json:
    """For a new rule version."""
    return asdict(figures_for(rules))


def rtp_json(figures: Figures) -> Json:
    return {
        "initial_bet": round(figures.rtp, 4),
        "total_wagered": round(figures.rtp_total_wagered, 4),
        "even_money_gain": round(figures.even_money_gain, 4),
        "assumptions": ASSUMPTIONS,
    }
