"""Erasing the personal data that play collects: addresses and devices."""

from datetime import datetime

from games.models import Connection, RefusedDecision, Session
from games.play.sessions import close_session
from wallets.models import Player
from wallets.protection.erasure import before_erasure, erasure_step


@before_erasure
def close_sessions(player: Player, actor: str, now: datetime) -> None:
    """Close the player's sessions first, since an open one would collect more data."""
    for session in player.sessions.filter(closed_at=None):
        close_session(session, end=Session.End.OPERATOR, actor=actor, now=now)


@erasure_step
def erase_sessions(player: Player) -> None:
    player.sessions.update(ip="", country="", lobby_url="", deposit_url="")
    Connection.objects.filter(session__player=player).update(device="")
    RefusedDecision.objects.filter(bet__player=player).update(device="")
