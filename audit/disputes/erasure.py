"""A player's erasure waits for their open cases, and then takes the words of every case with it."""

from audit.disputes.models import Dispute, Note
from wallets.models import Player
from wallets.protection.erasure import erasure_hold, erasure_step


@erasure_hold("dispute")
def has_open_case(player: Player) -> bool:
    return player.disputes.filter(status=Dispute.Status.OPEN).exists()


@erasure_step
def erase_notes(player: Player) -> None:
    Note.objects.filter(dispute__player=player).update(text="", salt="")
