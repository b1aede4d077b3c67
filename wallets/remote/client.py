"""Making one call to an operator's wallet."""

from dataclasses import replace
from uuid import UUID

from django.utils import timezone

from core import outbound, vault
from core.formats import new_id
from operators.models import Operator
from wallets.models import Player
from wallets.remote.models import Debit, Delivery, Wallet, WalletSession
from wallets.remote.protocols.calls import Answer, Call, Dialect, Outcome, Request, Verb
from wallets.remote.protocols.hub88 import Hub88
from wallets.remote.protocols.native import Native
from wallets.stakes import Heard


def find_wallet(operator_id: UUID) -> Wallet | None:
    return Wallet.objects.select_related("operator").filter(pk=operator_id).first()


def dialect_of(wallet: Wallet) -> Dialect:
    keys = [vault.decrypt(key) for key in (wallet.encrypted_key, wallet.encrypted_old_key) if key]
    return Hub88(keys[0]) if wallet.operator.wallet == Operator.Wallet.HUB88 else Native(keys)


def ask(wallet: Wallet, call: Call, *, seconds: float | None = None) -> tuple[Answer, Heard | None]:
    dialect, now = dialect_of(wallet), timezone.now()
    answer = send(wallet, dialect, call, dialect.write(call, now=now), seconds=seconds)
    return answer, None if answer.balance is None else Heard(answer.balance, now)


def send(wallet: Wallet, dialect: Dialect, call: Call, request: Request, *, seconds: float | None = None) -> Answer:
    url = wallet.url.rstrip("/") + request.path
    try:
        reply = outbound.post(url=url, body=request.body, headers=request.headers, seconds=seconds or wallet.seconds)
    except outbound.NoReply as failure:
        return Answer(Outcome.NO_ANSWER, None, str(failure))
    return dialect.read(call, request, reply)


def bare_call(verb: Verb, id: UUID, player: Player, currency: str) -> Call:
    """One that belongs to no session."""
    return Call(verb=verb, id=id, player_id=player.external_id, currency=currency, test=player.is_test)


def balance_call(session: WalletSession) -> Call:
    return replace(
        bare_call(Verb.BALANCE, new_id(), session.player, session.currency),
        token=vault.decrypt(session.encrypted_token) if session.encrypted_token else None,
        session=session.id,
        table=session.table,
    )


def debit_call(debit: Debit) -> Call:
    return replace(
        balance_call(debit.session),
        verb=Verb.DEBIT,
        id=debit.id,
        amount=debit.amount,
        round=debit.round_id,
        cycle=debit.cycle,
        bet=debit.bet_id,
    )


def delivery_call(delivery: Delivery) -> Call:
    """The same for every try."""
    verb = Verb(delivery.kind)
    about = bare_call(verb, delivery.id, delivery.player, delivery.currency)
    return replace(
        debit_call(delivery.debit) if delivery.debit else about,
        verb=verb,
        id=delivery.id,
        amount=delivery.amount,
        debit=delivery.debit_id,
        reason=delivery.reason,
        closes=delivery.closes,
    )
