"""Two disputes for the demo's dispute desk, about rounds that its players really played."""

from datetime import datetime

from django.db.models import Count, F, Sum

from audit.disputes.cases import open_case
from audit.disputes.models import Dispute
from audit.disputes.rulings import decide
from core.commands import ACTOR
from games.models import Bet, RefusedDecision
from operators.models import Operator, Staff


def open_demo_cases(*, operator: Operator, now: datetime) -> None:
    """Once. The history is random, so a short one may have nothing to complain of."""
    if operator.disputes.exists():
        return
    _losing_streak(operator, now)
    if click := RefusedDecision.objects.filter(operator=operator).order_by("arrived_at").last():
        complaint = f"I pressed {click.get_action_display()} and the game ignored it. I want my bet back."
        rounds = [click.bet.round_id]
        open_case(player=click.bet.player, complaint=complaint, round_ids=rounds, actor=ACTOR, now=now)


def _losing_streak(operator: Operator, now: datetime) -> None:
    bets = Bet.objects.filter(operator=operator, status=Bet.Status.SETTLED)
    troubled = RefusedDecision.objects.filter(operator=operator).values("session")
    calm = bets.exclude(session__in=troubled)
    sittings = calm.values("session").annotate(count=Count("pk"), result=Sum(F("returned") - F("staked")))
    officer = operator.staff.filter(role=Staff.Role.COMPLIANCE, is_active=True).first()
    if not officer or not (
        worst := sittings.filter(count__gte=4, count__lte=12, result__lt=0).order_by("result").first()
    ):
        return
    lost = list(bets.filter(session=worst["session"]))
    dispute = open_case(
        player=lost[0].player,
        complaint="I lost hand after hand. Nobody is this unlucky: the cards must be fixed.",
        round_ids={bet.round_id for bet in lost},
        owner=officer,
        actor=officer.actor,
        now=now,
    )
    explanation = "Each shuffle was committed before you bet, and every round was dealt and paid by the rules."
    decide(dispute=dispute, outcome=Dispute.Outcome.REJECTED, explanation=explanation, actor=officer.actor, now=now)
