"""The balance that is shown for a seamless wallet."""

from contextlib import suppress
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction

from core.formats import new_id
from operators.models import Operator
from wallets.models import Player
from wallets.remote.client import ask, balance_call, bare_call, find_wallet
from wallets.remote.gate import Busy, gate
from wallets.remote.models import Delivery, KnownBalance
from wallets.remote.protocols.calls import Outcome, Verb
from wallets.stakes import Heard

FRESH_FOR = timedelta(seconds=2)
SECONDS_TO_ANSWER = 1.5  # a table is shown with the old balance rather than late


def lock_player(player_id: UUID) -> Player:
    return Player.objects.select_for_update(no_key=True).get(pk=player_id)


def refresh_balance(*, player: Player, currency: str, session_id: UUID | None = None, now: datetime) -> None:
    """Ask the wallet, in this session or else the latest, unless it has just answered or is failing."""
    if player.wallet != Player.Wallet.SEAMLESS:
        return
    if player.known_balances.filter(currency=currency, asked_at__gt=now - FRESH_FOR).exists():
        return
    sessions = player.wallet_sessions.filter(currency=currency)
    session = (sessions.filter(pk=session_id) if session_id else sessions).order_by("id").last()
    wallet, heard = find_wallet(player.operator_id), None
    if not wallet or (not session and wallet.operator.wallet == Operator.Wallet.HUB88):  # which needs a token
        return
    call = balance_call(session) if session else bare_call(Verb.BALANCE, new_id(), player, currency)
    with suppress(Busy), gate.admit(wallet, for_stake=False) as line:
        answer, heard = ask(wallet, call, seconds=min(wallet.seconds, SECONDS_TO_ANSWER))
        line.note(answered=answer.outcome != Outcome.NO_ANSWER, counts=False)
    if heard:
        with transaction.atomic():
            lock_player(player.id)
            note_balance(player.id, currency, heard)


def note_balance(player_id: UUID, currency: str, heard: Heard, *, just_debited: int = 0) -> int:
    """With the player locked, take in an answer, and give the balance to show.

    Credits that have not been sent yet are added to the answer. One that is on its way may be in the answer or not, so
    then the balance is worked out from the one before, as it is where a later question has been answered already.
    """
    known = KnownBalance.objects.get_or_create(player_id=player_id, currency=currency)[0]
    if known.asked_at and known.asked_at > heard.asked_at:
        return known.amount
    owed = Delivery.objects.filter(player_id=player_id, currency=currency, kind=Delivery.Kind.CREDIT)
    fresh = list(owed.filter(state=Delivery.State.PENDING, last_error="", amount__gt=0).values_list("tries", "amount"))
    if any(tries for tries, _ in fresh):
        known.amount = max(0, known.amount - just_debited)
    else:
        known.amount = heard.balance + sum(amount for _, amount in fresh)
    known.asked_at = heard.asked_at
    known.save(update_fields=["amount", "asked_at"])
    return known.amount
