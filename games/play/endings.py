"""Settling and refunding bets, and ending rounds."""

from games.engine import round as engine
from games.engine.bets import share
from games.engine.shoe import Draw
from games.event_kinds import ROUND_SETTLED, BetResult
from games.models import Bet, Round
from games.play import funds, seats
from games.play.records import standing
from games.play.shoes import count_dealt, release_shoe
from games.play.state import Play


def settle(play: Play, round: Round, dealt: engine.Round, draw: Draw) -> None:
    bets = standing(play.all_bets())
    for bet in bets:
        played = dealt.bets[str(bet.id)]
        for stake, result in zip(funds.stakes(bet), played.stakes, strict=True):
            play.ledger.pay(stake, share(bet.amount, result.returned_percent))
        if insurance := played.insurance:
            bet.insurance_staked = share(bet.amount, insurance.percent)
            bet.insurance_returned = share(bet.amount, insurance.returned_percent)
        _end_bet(play, bet, Bet.Status.SETTLED, staked=played.staked, returned=played.returned)
    play.announce(ROUND_SETTLED(*results_of(round, bets)), round=round)
    count_dealt(play, round, draw)
    end_round(play, round, Round.Status.SETTLED)


def refund_bet(play: Play, bet: Bet, status: Bet.Status, *, actor: str) -> None:
    stakes = funds.stakes(bet)
    for stake in stakes:
        play.ledger.refund(stake, actor=actor)
    total = sum(stake.amount for stake in stakes)
    _end_bet(play, bet, status, staked=total, returned=total)


def results_of(round: Round, bets: list[Bet]) -> tuple[list[BetResult], int]:
    """Returns the `bets` and `cards_dealt` of the event that ends the round."""
    return [BetResult(str(bet.id), bet.staked, bet.returned) for bet in bets], len(round.snapshot["cards"])


def end_round(play: Play, round: Round, status: Round.Status) -> None:
    round.status, round.ended_at, round.deadline = status, play.now, None
    release_shoe(play, round)
    if play.table.is_shared and status == Round.Status.SETTLED:
        seats.free_sat_out(play, round)


def _end_bet(play: Play, bet: Bet, status: Bet.Status, *, staked: int, returned: int) -> None:
    bet.status, bet.staked, bet.returned, bet.ended_at = status, staked, returned, play.now
