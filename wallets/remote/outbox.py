"""Sending credits and rollbacks, under one id each, until the wallet accepts them or staff resolve them."""

import random
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from core.errors import Refusal
from core.events.journal import record
from core.statements import Prepared
from operators.models import Operator
from operators.reasons import parse_reason
from wallets.models import Player, Transfer
from wallets.remote.balances import lock_player, note_balance
from wallets.remote.client import ask, delivery_call
from wallets.remote.models import Delivery, KnownBalance, Wallet
from wallets.remote.protocols.calls import Answer, Outcome
from wallets.stakes import AccountKey

LONGEST_WAIT_SECONDS = 60
TIME_TO_RECORD = timedelta(seconds=3)
# A wallet that does not know a debit may be about to take it, and may not remember that it was rolled back.
DOUBT = timedelta(minutes=2)
TURNED_AWAY = (Outcome.INVALID_TOKEN, Outcome.PLAYER_BLOCKED, Outcome.MISCONFIGURED)
MAX_WAIT_FOR_WINNINGS = timedelta(minutes=1)

Clock = Callable[[], datetime]


def undelivered() -> QuerySet[Delivery]:
    return Delivery.objects.filter(state=Delivery.State.PENDING)


def unpaid_players(players: Iterable[Player], *, now: datetime) -> set[UUID]:
    """Those whose winnings have waited so long that no new bet is taken from them."""
    seamless = {player.id for player in players if player.wallet == Player.Wallet.SEAMLESS}
    return {player_id for (player_id,) in _owed_since(seamless, now - MAX_WAIT_FOR_WINNINGS)}


@Prepared
def _owed_since(player_ids: set[UUID], moment: datetime) -> QuerySet[Delivery, tuple[UUID]]:
    credits = undelivered().filter(player_id__in=player_ids, kind=Delivery.Kind.CREDIT, amount__gt=0)
    return credits.filter(created_at__lt=moment).exclude(reason=Transfer.Kind.ADJUSTMENT).values_list("player_id")


def due(*, now: datetime) -> QuerySet[Delivery]:
    """What closes a round waits for the rest of that round."""
    same_round = undelivered().filter(player=OuterRef("player"), debit__cycle=OuterRef("debit__cycle"))
    before = same_round.filter(Q(closes=False) | Q(created_at__lt=OuterRef("created_at")))
    return undelivered().filter(Q(closes=False) | ~Exists(before), due_at__lte=now)


def deliver_next(wallet: Wallet, *, clock: Clock, player_id: UUID | None = None) -> Outcome | None:
    """Try one of the wallet's deliveries. None if none is due. Any number of processes may do this at once."""
    if not (delivery := _claim(wallet, clock(), player_id)):
        return None
    answer, heard = ask(wallet, delivery_call(delivery))
    now, unended = clock(), undelivered().filter(pk=delivery.pk)
    with transaction.atomic():
        lock_player(delivery.player_id)
        if _is_accepted(delivery, answer, now):
            unended.update(state=Delivery.State.DELIVERED, ended_at=now)
        else:
            wait = min(2 ** min(delivery.tries - 1, 10), LONGEST_WAIT_SECONDS) * random.uniform(0.5, 1)
            unended.update(last_error=answer.detail[:300], due_at=now + timedelta(seconds=wait))
        # The answer to a repeat may be the first one again, with the balance of that time.
        if heard and answer.outcome == Outcome.OK and delivery.tries == 1:
            note_balance(delivery.player_id, delivery.currency, heard)
    return answer.outcome


def deliver_if_needed(wallet: Wallet, account_key: AccountKey, amount: int, *, clock: Clock) -> None:
    """A player who stakes winnings at once must not be refused because the sender has not woken yet."""
    owed = list(
        undelivered()
        .filter(player_id=account_key.player_id, currency=account_key.currency)
        .values_list("amount", flat=True)
    )
    known = KnownBalance.objects.filter(player_id=account_key.player_id, currency=account_key.currency)
    if any(owed) and not known.filter(amount__gte=amount + sum(owed)).exists():
        until = clock() + timedelta(seconds=1)
        while clock() < until and deliver_next(wallet, clock=clock, player_id=account_key.player_id) == Outcome.OK:
            pass


def retry_now(*, operator: Operator, now: datetime) -> int:
    return undelivered().filter(operator=operator).exclude(last_error="").update(due_at=now)


@transaction.atomic
def resolve_by_hand(*, delivery: Delivery, reason: str, actor: str, now: datetime) -> None:
    """Stop sending it: staff have seen to it that the wallet is right. The ledger stays as it is."""
    reason = parse_reason(reason)
    if not undelivered().filter(pk=delivery.pk).update(state=Delivery.State.RESOLVED, ended_at=now):
        detail = "It has been delivered or resolved meanwhile. See that the wallet has it only once."
        raise Refusal("delivery_ended", detail)
    body = {
        "kind": delivery.kind,
        "player": str(delivery.player_id),
        "currency": delivery.currency,
        "amount": delivery.amount,
        "reason": reason,
    }
    record(delivery.operator.stream, "delivery.resolved", body, actor=actor, now=now, subject=delivery.id)


def _claim(wallet: Wallet, now: datetime, player_id: UUID | None) -> Delivery | None:
    """Put off the next try until this one is surely over. If this process dies, that is when another takes it up."""
    waiting = due(now=now).filter(operator_id=wallet.operator_id)
    waiting = waiting.filter(player_id=player_id) if player_id else waiting
    lease = now + timedelta(seconds=wallet.seconds) + TIME_TO_RECORD
    while candidates := list(waiting.order_by("due_at").values_list("pk", "tries")[:20]):
        for pk, tries in candidates:
            if undelivered().filter(pk=pk, tries=tries).update(tries=tries + 1, due_at=lease):
                return Delivery.objects.select_related("player", "debit__session__player").get(pk=pk)
    return None


def _is_accepted(delivery: Delivery, answer: Answer, now: datetime) -> bool:
    if answer.outcome == Outcome.OK:
        return True
    if delivery.kind != Delivery.Kind.ROLLBACK or not delivery.debit:
        return False
    if delivery.debit.cause in TURNED_AWAY:
        # The wallet refused the debit in so many words, and now finds nothing to undo.
        return answer.outcome in (Outcome.UNKNOWN_DEBIT, delivery.debit.cause)
    return answer.outcome == Outcome.UNKNOWN_DEBIT and now >= delivery.created_at + DOUBT
