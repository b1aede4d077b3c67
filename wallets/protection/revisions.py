"""How play learns of a change at no cost: the operator's and the player's rows, which it reads anyway, carry revisions.

Whatever was read under one revision may be kept for as long as the row has it. No revision means nothing to read.
"""

from uuid import uuid4

from operators.models import Operator
from wallets.models import Player


def revise_operator(operator: Operator) -> None:
    """Call it first in the transaction, since it is also the lock. Play never waits for that."""
    operator.revision = uuid4()
    operator.save(update_fields=["revision"])


def revise_player(player: Player) -> None:
    """Call it first in the transaction. It takes the player's lock, so a stake comes wholly before or after."""
    player.protection = uuid4()
    player.save(update_fields=["protection"])
