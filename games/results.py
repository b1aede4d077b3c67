"""Why stored bets won, lost or pushed."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from uuid import UUID

from games.engine.snapshot import group_of
from games.models import Bet, Decision
from games.translation import Translator
from games.wording import Hand, explain_result

# Reading a snapshot raises one of these when it no longer fits its bets, as after tampering.
_MISMATCH = (LookupError, TypeError, ValueError)


def explain_results(t: Translator, bets: Sequence[Bet]) -> dict[UUID, str]:
    """Explains each bet from its round's snapshot, in one query. A bet that is not settled or does not fit gets ""."""
    actions = defaultdict(list)
    for bet_id, action in Decision.objects.filter(bet__in=bets).order_by("turn").values_list("bet", "action"):
        actions[bet_id].append(action)
    found = {bet.id: "" for bet in bets}
    for bet in (each for each in bets if each.status == Bet.Status.SETTLED):
        with suppress(*_MISMATCH):
            shown = group_of(bet.round.snapshot, bet.seat, actions[bet.id])["hands"]
            hands = [Hand(hand["cards"], hand["outcome"], hand["returned"]) for hand in shown]
            found[bet.id] = explain_result(
                t, hands, bet.round.snapshot["dealer"], is_insured=bool(bet.insurance_staked)
            )
    return found
