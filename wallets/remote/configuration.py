"""Setting up an operator's wallet, and a session on it."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction

from core import outbound, vault
from core.errors import Invalid, Refusal
from core.events.journal import record
from core.formats import Json
from core.tokens import digest
from operators.models import Operator
from wallets.models import Player
from wallets.remote.models import Wallet, WalletSession
from wallets.remote.protocols import hub88


def drafted_wallet(
    *,
    operator: Operator,
    url: str,
    hub88_public_key: str | None = None,
    seconds: int | None = None,
    most_calls: int | None = None,
) -> Wallet:
    """The operator's wallet, or a new one, with what is given checked and changed. It is not saved."""
    if operator.wallet == Operator.Wallet.TRANSFER:
        raise Refusal("wallet_is_transfer", f"{operator} has a transfer wallet, which has no address.", field="wallet")
    wallet = Wallet.objects.filter(operator=operator).first() or Wallet(operator=operator)
    wallet.url = outbound.check_url(url).rstrip("/")
    if "?" in wallet.url:
        raise Invalid({"url": "Must have no ?query, since the path of each call is added to it."})
    wallet.seconds = wallet.seconds if seconds is None else seconds
    wallet.most_calls = wallet.most_calls if most_calls is None else most_calls
    if operator.wallet == Operator.Wallet.HUB88:
        wallet.hub88_public_key = _hub88_key(hub88_public_key or wallet.hub88_public_key)
    elif hub88_public_key:
        raise Invalid({"hub88_public_key": "Only a Hub88 wallet has one."})
    try:
        wallet.clean_fields()
    except ValidationError as error:
        raise Invalid({field: " ".join(faults) for field, faults in error.message_dict.items()}) from None
    return wallet


@transaction.atomic
def configure_wallet(*, operator: Operator, reason: str = "", actor: str, now: datetime, **changes: Any) -> Json:
    """`changes` are those of `drafted_wallet`. The first time, returns what the operator needs to verify calls."""
    found = Wallet.objects.select_for_update().filter(operator=operator).first()
    wallet, old = drafted_wallet(operator=operator, **changes), found and public_settings(found)
    shown = {} if found else _new_key(wallet)
    wallet.save()
    if (new := public_settings(wallet)) != old:
        body = {"old": old, "new": new, "reason": reason}
        record(operator.stream, "wallet.configured", body, actor=actor, now=now, subject=operator.id)
    return shown


@transaction.atomic
def replace_secret(*, operator: Operator, reason: str, actor: str, now: datetime) -> str:
    """Calls then carry two signatures, until the old secret is dropped, so the operator can switch with no gap."""
    wallet = Wallet.objects.select_for_update().get(operator=operator)
    if operator.wallet != Operator.Wallet.SEAMLESS:
        raise Refusal("wallet_has_no_secret", "Hub88 verifies with a public key, so there is no secret to replace.")
    if wallet.encrypted_old_key:
        raise Refusal("old_secret_in_use", "Drop the old secret first, once the operator has switched.")
    wallet.encrypted_old_key = wallet.encrypted_key
    secret: str = _new_key(wallet)["wallet_secret"]
    wallet.save()
    record(operator.stream, "wallet.secret_replaced", {"reason": reason}, actor=actor, now=now, subject=operator.id)
    return secret


@transaction.atomic
def drop_old_secret(*, operator: Operator, reason: str, actor: str, now: datetime) -> None:
    if Wallet.objects.filter(operator=operator).exclude(encrypted_old_key="").update(encrypted_old_key=""):
        record(operator.stream, "wallet.secret_dropped", {"reason": reason}, actor=actor, now=now, subject=operator.id)


def wallet_named(operator_slug: str) -> Wallet:
    wallets = Wallet.objects.select_related("operator")
    if wallet := wallets.filter(operator__slug__iexact=operator_slug.strip()).first():
        return wallet
    known = ", ".join(wallets.order_by("operator__slug").values_list("operator__slug", flat=True)) or "none"
    detail = f"No operator {operator_slug!r} has a seamless wallet set up. Those that have: {known}."
    raise Refusal("wallet_not_found", detail, status=404)


def attach_session(*, player: Player, session_id: UUID, currency: str, table: str, token: str) -> None:
    """In the transaction that opens it. The wallet is not called: a token may work only once the launch is answered."""
    if player.wallet == Player.Wallet.SEAMLESS:
        encrypted = token and vault.encrypt(token)
        WalletSession.objects.create(
            id=session_id, player=player, currency=currency, table=table, encrypted_token=encrypted
        )


def _new_key(wallet: Wallet) -> Json:
    is_hub88 = wallet.operator.wallet == Operator.Wallet.HUB88
    key = hub88.new_private_key() if is_hub88 else outbound.new_secret()
    wallet.encrypted_key = vault.encrypt(key)
    return {"public_key": hub88.public_key_of(key)} if is_hub88 else {"wallet_secret": key}


def _hub88_key(text: str) -> str:
    try:
        return hub88.parse_public_key(text)
    except ValueError as error:
        raise Invalid({"hub88_public_key": str(error)}) from None


def public_settings(wallet: Wallet) -> Json:
    shown: Json = {"url": wallet.url, "seconds": wallet.seconds, "most_calls": wallet.most_calls}
    return shown | ({"hub88_key_sha256": digest(wallet.hub88_public_key)} if wallet.hub88_public_key else {})
