"""Deciding a case. Rejecting takes one person. Giving money back takes two, as it does anywhere else."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from audit.disputes.cases import lock, lock_open, lock_undecided
from audit.disputes.deadlines import withdraw_reminder
from audit.disputes.models import Dispute, Note
from audit.disputes.notes import record_change, sealed, write_note
from events.formats import Json
from games.models import Bet
from operators.admin.display import url_of, when
from operators.approvals.deciding import request_approval
from operators.approvals.kinds import Kind, register
from operators.approvals.models import Approval
from operators.models import Staff
from operators.refusals import Invalid, Refusal
from wallets.adjustments import correct_bet
from wallets.models import Adjustment
from wallets.money import format_money

_OUTCOMES = {Adjustment.Kind.REFUND: Dispute.Status.REFUNDED, Adjustment.Kind.VOID: Dispute.Status.VOIDED}


class Remedy(NamedTuple):
    bet: Bet
    amount: int


def correctable(dispute: Dispute) -> QuerySet[Bet]:
    """A bet is refunded or voided once, whoever does it."""
    corrected = Adjustment.objects.filter(player_id=dispute.player_id, bet_id__isnull=False).values("bet_id")
    return dispute.bets.filter(status=Bet.Status.SETTLED).exclude(pk__in=corrected).select_related("table")


def loss_of(bet: Bet) -> int:
    return max(0, (bet.staked or 0) - (bet.returned or 0))


def totals_of(amounts: Iterable[tuple[str, int]]) -> dict[str, int]:
    """By currency."""
    totals = Counter[str]()
    for currency, amount in amounts:
        totals[currency] += amount
    return dict(sorted(totals.items()))


def plan_remedy(
    *, dispute: Dispute, kind: Adjustment.Kind, bet_ids: Collection[UUID], amount: int | None = None
) -> list[Remedy]:
    """Each bet gets back what it lost. A refund may name another `amount` for them all."""
    bets = list(correctable(dispute).filter(pk__in=bet_ids))
    if not bets or len(bets) < len(set(bet_ids)):
        raise Invalid({"bets": "Choose settled bets of this case that have not been refunded or voided."})
    if kind == Adjustment.Kind.VOID:
        return [Remedy(bet, loss_of(bet)) for bet in bets]
    amounts = [loss_of(bet) for bet in bets] if amount is None else _spread(amount, bets)
    if not any(amounts):
        raise Invalid({"amount": "These bets lost nothing, so name the amount to refund."})
    return [Remedy(bet, each) for bet, each in zip(bets, amounts, strict=True) if each]


def changes_of(plan: Sequence[Remedy]) -> list[tuple[str, str, str]]:
    """For the second person: what the player was paid, and will have been."""
    rows = [
        (
            f"Paid for {format_money(bet.staked or 0, bet.currency)} at {bet.table}, {when(bet.placed_at)}",
            format_money(bet.returned or 0, bet.currency),
            format_money((bet.returned or 0) + amount, bet.currency),
        )
        for bet, amount in plan
    ]
    totals = totals_of((bet.currency, amount) for bet, amount in plan)
    return [*rows, *(("The player receives", "", format_money(total, each)) for each, total in totals.items())]


@transaction.atomic
def reject(*, dispute: Dispute, explanation: str, actor: str, now: datetime) -> None:
    note = _write_ruling(dispute, explanation, actor, now)
    _decide(dispute, Dispute.Status.REJECTED, note, [], {}, now)


@transaction.atomic
def propose_remedy(
    *,
    dispute: Dispute,
    kind: Adjustment.Kind,
    bet_ids: Collection[UUID],
    amount: int | None = None,
    explanation: str,
    actor: str,
    now: datetime,
) -> Approval:
    """No money moves, and the case stays open, until a second person approves."""
    note = _write_ruling(dispute, explanation, actor, now)
    plan = plan_remedy(dispute=dispute, kind=kind, bet_ids=bet_ids, amount=amount)
    bets = [{"bet": str(bet.id), "currency": bet.currency, "amount": each} for bet, each in plan]
    dispute.approval = request_approval(
        kind=REMEDY,
        operator=dispute.operator,
        title=f"{kind.label} {len(plan)} bet{'s' * (len(plan) > 1)} of {dispute.player}, in case {dispute.number}",
        changes=changes_of(plan),
        payload={"dispute": str(dispute.id), "ruling": str(note.id), "kind": kind.value, "bets": bets},
        reason=f"Complaint upheld: case {dispute.number}",
        link=url_of(dispute),
        actor=actor,
        now=now,
    )
    dispute.save(update_fields=["approval"])
    body = {"kind": kind.value, "bets": bets, "approval": str(dispute.approval.id)} | sealed(note)
    record_change(dispute, "remedy_proposed", body, actor=actor, now=now)
    return dispute.approval


def _spread(amount: int, bets: Sequence[Bet]) -> list[int]:
    """Over what the bets lost, oldest first, and only then over the rest of what they staked."""
    if len({bet.currency for bet in bets}) > 1:
        raise Invalid({"amount": "These bets are in several currencies. Leave it empty, or choose bets of one."})
    if not 0 < amount <= (staked := sum(bet.staked or 0 for bet in bets)):
        most = format_money(staked, bets[0].currency)
        raise Invalid({"amount": f"Must be above zero, and at most what these bets staked, {most}."})
    shares = [0] * len(bets)
    for ceilings in ([loss_of(bet) for bet in bets], [bet.staked or 0 for bet in bets]):
        for index, ceiling in enumerate(ceilings):
            shares[index] += min(ceiling - shares[index], amount - sum(shares))
    return shares


def _write_ruling(dispute: Dispute, explanation: str, actor: str, now: datetime) -> Note:
    lock_undecided(dispute)
    if dispute.rounds.filter(ended_at=None).exists():
        raise Refusal("round_open", "A round of this case is still being played. Wait for its end, or void it.")
    return write_note(dispute, Note.Kind.RULING, explanation, field="explanation", actor=actor, now=now)


def _decide(
    dispute: Dispute, status: Dispute.Status, ruling: Note, made: list[Adjustment], more: Json, now: datetime
) -> None:
    dispute.status, dispute.ruling, dispute.decided_at = status, ruling, now
    dispute.save(update_fields=["status", "ruling", "decided_at"])
    dispute.adjustments.add(*made)
    withdraw_reminder(dispute, now=now)
    adjustments = [{"id": str(each.id), "currency": each.currency, "amount": each.amount} for each in made]
    body = {"status": status.value, "adjustments": adjustments} | more | sealed(ruling)
    record_change(dispute, "decided", body, actor=ruling.author, now=now)


def _apply(approval: Approval, now: datetime) -> None:
    payload, kind = approval.payload, Adjustment.Kind(approval.payload["kind"])
    lock_open(dispute := Dispute.objects.get(pk=payload["dispute"]))
    made = [
        correct_bet(
            player=dispute.player,
            bet_id=UUID(each["bet"]),
            kind=kind,
            amount=each["amount"] if kind == Adjustment.Kind.REFUND else None,
            reason=approval.reason,
            actor=approval.requested_by,
            now=now,
        )
        for each in payload["bets"]
    ]
    _decide(
        dispute, _OUTCOMES[kind], dispute.notes.get(pk=payload["ruling"]), made, {"approval": str(approval.id)}, now
    )


def _basis(payload: Json) -> object:
    lock(dispute := Dispute.objects.get(pk=payload["dispute"]))
    return dispute.status, Adjustment.objects.filter(bet_id__in=[each["bet"] for each in payload["bets"]]).count()


_APPROVERS = (Staff.Role.MANAGER, Staff.Role.COMPLIANCE, Staff.Role.FINANCE)
REMEDY = register(Kind(name="dispute", approvers=_APPROVERS, apply=_apply, basis=_basis))
