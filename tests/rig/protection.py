"""Limits, as an operator and a player set them through the API."""

import json

from core.events.models import Event

# For `bet(cards=...)` at the european table: the player's first card, the dealer's, the player's second, the hole card.
LOSES, WINS, ELEVEN, EIGHTS = "T T 5678 9T", "T T T 789", "5 789 6 .", "8 789 8 ."


def set_limit(casino, player_id, kind, amount, period="day", **more):
    body = {"kind": kind, "period": period, "amount": amount, **more}
    if kind in ("stake", "loss"):
        body.setdefault("currency", "EUR")
    path = f"{casino.player_path(player_id)}/limits" if player_id else "/v1/operator/limits"
    return casino.call("POST", path, body)


def set_own_limit(player, kind, amount, period="day"):
    return player.call("POST", "/v1/play/limits", {"kind": kind, "period": period, "amount": amount})


def exclude(casino, player_id, until=None, **more):
    return casino.call("POST", f"{casino.player_path(player_id)}/exclusion", {"until": until, **more})


def play(player, amount=100, cards=None):
    """A whole round with no further stake. Gives the last view."""
    assert player.bet(amount, cards=cards).ok
    return player.finish()


def bodies(kind):
    """Of the events of this kind, oldest first."""
    return [json.loads(event.canonical)["body"] for event in Event.objects.filter(kind=kind).order_by("id")]
