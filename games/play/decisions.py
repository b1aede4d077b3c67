"""A player's decisions, and the record of those that changed nothing."""

from datetime import datetime
from uuid import UUID

from core.errors import Refusal
from core.formats import Json, timestamp_or_none
from games.engine.snapshot import answers_awaited, open_actions
from games.models import Bet, Decision, RefusedDecision, Round, Session
from games.play import funds, protection, steps
from games.play.clock import at_table
from games.play.records import with_decisions
from games.play.sessions import keep_alive, require_open
from games.play.state import Play
from games.play.view import table_view
from wallets.remote.funding import funded
from wallets.stakes import Funding

MAX_REFUSALS_KEPT = 20  # for each bet


def decide(
    *,
    session: Session,
    bet_id: UUID,
    turn: int,
    action: str,
    device: str = "",
    arrived_at: datetime | None = None,
    now: datetime,
) -> Json:
    """Apply one answer. Repeating one is harmless. The session may be closed: its click is still recorded.

    The click's time is when it `arrived_at` the web process, however long it then waits for a thread or a wallet.
    """
    arrived_at = arrived_at or now

    def attempt(funding: Funding) -> Json:
        with at_table(session.instance_id, now=funding.now, session=session, arrived_at=arrived_at) as play:
            bet = _find_bet(play, session, bet_id)
            try:
                require_open(session)
                if not _is_repeat(bet, turn, action):
                    _require_unanswered(bet, turn, arrived_at, funding)
                    round = _admit(play, session, bet, turn, action, funding)
                    steps.answer(play, round, bet, action, by=Decision.By.PLAYER, session=session)
                return table_view(play, session)
            except Refusal as error:
                refusal = error  # raised below, once its record has committed
                click = RefusedDecision(bet=bet, session=session, turn=turn, action=action, arrived_at=arrived_at)
                _record_refusal(play, click, error, device)
        raise refusal

    return funded(attempt, session_id=session.id, now=now)


def _find_bet(play: Play, session: Session, bet_id: UUID) -> Bet:
    """In the latest round or, for a click that comes very late, in an earlier one."""
    found = [bet for bet in play.bets_of(session.player_id) if bet.id == bet_id] or with_decisions(
        Bet.objects.filter(pk=bet_id, player_id=session.player_id, table_id=session.table_id)
    )
    if not found:
        require_open(session)
        raise Refusal("bet_not_found", "You have no such bet at this table.", status=404, field="bet")
    return found[0]


def _is_repeat(bet: Bet, turn: int, action: str) -> bool:
    return turn < len(bet.made) and (bet.made[turn].action, bet.made[turn].made_by) == (action, Decision.By.PLAYER)


def _require_unanswered(bet: Bet, turn: int, arrived_at: datetime, funding: Funding) -> None:
    """Refuse a click for which the server has answered, and call it late only if it was."""
    if turn >= len(bet.made) or (made := bet.made[turn]).made_by == Decision.By.PLAYER:
        return
    if made.made_by == Decision.By.TIMEOUT and made.deadline and arrived_at < made.deadline:
        funding.blame_wallet(field="action")
        detail = f"The click was in time, but the server answered {made.action} for you before it got to it."
        raise Refusal("server_too_slow", detail, field="turn")
    raise Refusal("decision_late", f"Too late: the server answered {made.action} for you.", field="turn")


def _admit(play: Play, session: Session, bet: Bet, turn: int, action: str, funding: Funding) -> Round:
    """Refuse the answer, having changed nothing, or lock what it needs."""
    if turn != len(bet.made):
        raise Refusal("stale_turn", f"This bet is at turn {len(bet.made)}, not {turn}.", field="turn")
    round = play.open_round
    if not round or bet.status != Bet.Status.OPEN:
        raise Refusal("bet_ended", "This bet has ended.", field="bet")
    if not (actions := open_actions(round.snapshot, bet.seat, bet.answers)):
        raise Refusal("not_your_turn", "This bet is not being asked for an answer now.", field="bet")
    if action not in actions:
        raise Refusal("action_not_allowed", f"The rules allow {', '.join(actions)} now.", field="action")
    play.lock_players(session.account_key, bet.account_key, of_every_bet=answers_awaited(round.snapshot["groups"]) == 1)
    protection.require_action(play, session, bet, action)
    if stake := funds.next_stake(bet, action):
        play.ledger.require_funded([stake], funding, field="action")
    keep_alive(play, session)
    return round


def _record_refusal(play: Play, click: RefusedDecision, refusal: Refusal, device: str) -> None:
    bet, session = click.bet, click.session
    if bet.refused_decisions.count() >= MAX_REFUSALS_KEPT:
        return
    if click.turn < len(bet.made):
        click.deadline = bet.made[click.turn].deadline
    elif play.open_round and play.open_round.id == bet.round_id:
        click.deadline = play.open_round.deadline
    click.operator_id, click.code = bet.operator_id, refusal.code
    click.device = "" if session.player.erased_at else device
    click.save(force_insert=True)
    body = {
        "click": str(click.id),
        "bet": str(bet.id),
        "turn": click.turn,
        "action": click.action,
        "code": click.code,
        "deadline": timestamp_or_none(click.deadline),
    }
    play.journal.add(
        bet.player_stream, "decision.refused", body, actor=session.actor, subject=bet.round_id, time=click.arrived_at
    )
