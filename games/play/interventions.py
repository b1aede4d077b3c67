"""What staff can do to a table in play. The table's stream is public, so reasons go to the operator's."""

from datetime import datetime

from core.errors import Refusal
from games.event_kinds import RETIREMENT_ORDERED, ROUND_VOIDED, VOID_ORDERED
from games.models import Bet, Decision, Round, Shoe
from games.play.endings import end_round, refund_bet, results_of
from games.play.locking import lock_table
from games.play.records import standing
from games.play.shoes import count_dealt, retire
from games.play.steps import show_cards

STAFF = Decision.By.STAFF.value


def void_round(*, round: Round, reason: str, actor: str, now: datetime) -> None:
    """End an open round with no result: each stake goes back, and the shoe is retired."""
    with lock_table(round.instance_id, now=now) as play:
        if not play.open_round or play.open_round.id != round.id:
            raise Refusal("round_ended", "This round has ended, so it can only be corrected bet by bet.")
        round = play.open_round
        play.lock_players(of_every_bet=True)
        draw = show_cards(play, round)[1] if round.shoe else None
        bets = standing(play.all_bets())
        for bet in bets:
            refund_bet(play, bet, Bet.Status.VOID, actor=actor)
        play.announce(ROUND_VOIDED(*results_of(round, bets)), actor=STAFF, round=round)
        if shoe := play.live_shoe:
            shoe.end = Shoe.End.VOID
        if draw:
            count_dealt(play, round, draw)
        end_round(play, round, Round.Status.VOID)
        play.journal.add(play.table.operator.stream, VOID_ORDERED(reason), actor=actor, subject=round.id)


def retire_shoe(*, shoe: Shoe, reason: str, actor: str, now: datetime) -> None:
    """Retire a shoe so that its seed can be shown: at once, or at the end of the round in play."""
    with lock_table(shoe.instance_id, now=now) as play:
        live = play.live_shoe
        if not live or live.id != shoe.id or live.end:
            return
        live.end = Shoe.End.STAFF
        if not play.open_round:
            retire(play, live, live.end, actor=STAFF)
        ordered = RETIREMENT_ORDERED(live.commitment, reason)
        play.journal.add(play.table.operator.stream, ordered, actor=actor, subject=live.id)
