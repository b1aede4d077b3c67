"""The balance that is shown for a seamless wallet."""

from contextlib import suppress
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction

from core.formats import new_id
from wallets.models import Player
from wallets.remote.client import balance_call, bare_call, call_wallet, find_wallet
from wallets.remote.concurrency import WalletBusy, concurrency_limit
from wallets.remote.models import Delivery, KnownBalance
from wallets.remote.protocols import protocol_of
from wallets.remote.protocols.calls import Outcome, Verb
from wallets.stakes import ReportedBalance

FRESH_FOR = timedelta(seconds=2)
MAX_BALANCE_SECONDS = 1.5  # a table is shown with the old balance rather than late


def lock_player(player_id: UUID) -> Player:
    return Player.objects.select_for_update(no_key=True).get(pk=player_id)


def refresh_balance(*, player: Player, currency: str, session_id: UUID | None = None, now: datetime) -> None:
    """Ask the wallet, in this session or else the latest, unless it has just responded or is failing."""
    if player.wallet != Player.Wallet.SEAMLESS:
        return
    if player.known_balances.filter(currency=currency, asked_at__gt=now - FRESH_FOR).exists():
        return
    sessions = player.wallet_sessions.filter(currency=currency)
    session = (sessions.filter(pk=session_id) if session_id else sessions).order_by("id").last()
    wallet, reported = find_wallet(player.operator_id), None
    if not wallet or (not session and protocol_of(wallet).balance_needs_session):
        return
    call = balance_call(session) if session else bare_call(Verb.BALANCE, new_id(), player, currency)
    with suppress(WalletBusy), concurrency_limit.admit(wallet, for_stake=False) as load:
        result, reported = call_wallet(wallet, call, seconds=min(wallet.seconds, MAX_BALANCE_SECONDS))
        load.note(responded=result.outcome != Outcome.NO_RESPONSE, counts=False)
    if reported:
        with transaction.atomic():
            lock_player(player.id)
            note_balance(player.id, currency, reported)


def note_balance(player_id: UUID, currency: str, reported: ReportedBalance, *, just_debited: int = 0) -> int:
    """Store a balance that the wallet has reported, and return the one to show. The player must be locked.

    Credits that have not been sent yet are added to it. A credit in flight may be in it or not, so then the balance is
    worked out from the one before. A report is ignored if a later call has already given one.
    """
    known = KnownBalance.objects.get_or_create(player_id=player_id, currency=currency)[0]
    if known.asked_at and known.asked_at > reported.asked_at:
        return known.amount
    owed = Delivery.objects.filter(player_id=player_id, currency=currency, kind=Delivery.Kind.CREDIT)
    fresh = list(owed.filter(state=Delivery.State.PENDING, last_error="", amount__gt=0).values_list("tries", "amount"))
    if any(tries for tries, _ in fresh):
        known.amount = max(0, known.amount - just_debited)
    else:
        known.amount = reported.balance + sum(amount for _, amount in fresh)
    known.asked_at = reported.asked_at
    known.save(update_fields=["amount", "asked_at"])
    return known.amount
