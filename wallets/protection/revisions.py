"""Cache invalidation for play. The operator's and the player's rows, which play reads anyway, carry revisions.

Whatever was read under a revision may be cached while the row has it. With no revision, there is nothing to read.
"""

from uuid import uuid4

from operators.models import Operator
from wallets.models import Player


def revise_operator(operator: Operator) -> None:
    """Call this first in the transaction, since it also locks the operator. Play never waits for that lock."""
    operator.revision = uuid4()
    operator.save(update_fields=["revision"])


def revise_player(player: Player) -> None:
    """Call this first in the transaction. It locks the player, so a stake comes wholly before or after."""
    player.protection = uuid4()
    player.save(update_fields=["protection"])
