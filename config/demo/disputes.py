"""Two disputes for the demo, about rounds that its players really played."""

from datetime import datetime

from django.db.models import Count, F, Sum

from audit.disputes.handling import open_dispute
from audit.disputes.models import Dispute
from audit.disputes.rulings import decide
from core.commands import ACTOR
from games.models import Bet, RefusedDecision
from games.translation import ENGLISH
from games.wording import action_label
from operators.models import Operator, Staff


def open_demo_disputes(*, operator: Operator, now: datetime) -> None:
    """Opens the disputes if there are none yet. The history is random, so a short one may give no grounds."""
    if operator.disputes.exists():
        return
    _losing_streak(operator, now)
    if click := RefusedDecision.objects.filter(operator=operator).order_by("arrived_at").last():
        complaint = f"I pressed {action_label(ENGLISH, click.action)} and the game ignored it. I want my bet back."
        rounds = [click.bet.round_id]
        open_dispute(player=click.bet.player, complaint=complaint, round_ids=rounds, actor=ACTOR, now=now)


def _losing_streak(operator: Operator, now: datetime) -> None:
    bets = Bet.objects.filter(operator=operator, status=Bet.Status.SETTLED)
    undisputed = bets.exclude(session__in=RefusedDecision.objects.filter(operator=operator).values("session"))
    sessions = undisputed.values("session").annotate(count=Count("pk"), result=Sum(F("returned") - F("staked")))
    officer = operator.staff.filter(role=Staff.Role.COMPLIANCE, is_active=True).first()
    worst = sessions.filter(count__gte=4, count__lte=12, result__lt=0).order_by("result").first()
    if not officer or not worst:
        return
    lost = list(bets.filter(session=worst["session"]))
    dispute = open_dispute(
        player=lost[0].player,
        complaint="I lost hand after hand. Nobody is this unlucky: the cards must be fixed.",
        round_ids={bet.round_id for bet in lost},
        owner=officer,
        actor=officer.actor,
        now=now,
    )
    explanation = "Each shuffle was committed before you bet, and every round was dealt and paid by the rules."
    decide(dispute=dispute, outcome=Dispute.Outcome.REJECTED, explanation=explanation, actor=officer.actor, now=now)
