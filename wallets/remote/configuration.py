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
from wallets.event_kinds import WALLET_CONFIGURED, WALLET_SECRET_DROPPED, WALLET_SECRET_REPLACED
from wallets.models import Player
from wallets.remote.models import Wallet, WalletSession
from wallets.remote.protocols import protocol_of


def drafted_wallet(
    *, operator: Operator, url: str, seconds: int | None = None, most_calls: int | None = None, **settings: str | None
) -> Wallet:
    """Return the operator's wallet, or a new one, with these changes and unsaved. `settings` are its protocol's."""
    if operator.wallet == Operator.Wallet.TRANSFER:
        raise Refusal("wallet_is_transfer", f"{operator} has a transfer wallet, which has no address.", field="wallet")
    wallet = Wallet.objects.filter(operator=operator).first() or Wallet(operator=operator)
    wallet.url = outbound.check_url(url).rstrip("/")
    if "?" in wallet.url:
        raise Invalid({"url": "Must have no ?query, since the path of each call is added to it."})
    wallet.seconds = wallet.seconds if seconds is None else seconds
    wallet.most_calls = wallet.most_calls if most_calls is None else most_calls
    wallet.settings = _parse_settings(wallet, {name: text for name, text in settings.items() if text})
    try:
        wallet.clean_fields()
    except ValidationError as error:
        raise Invalid({field: " ".join(faults) for field, faults in error.message_dict.items()}) from None
    return wallet


@transaction.atomic
def configure_wallet(*, operator: Operator, reason: str = "", actor: str, now: datetime, **changes: Any) -> Json:
    """Save the `changes` of `drafted_wallet`. The first time, return what the operator needs to verify calls."""
    found = Wallet.objects.select_for_update().filter(operator=operator).first()
    wallet, old = drafted_wallet(operator=operator, **changes), public_settings(found) if found else None
    shown = {} if found else _new_key(wallet)
    wallet.save()
    if (new := public_settings(wallet)) != old:
        record(operator.stream, WALLET_CONFIGURED(reason, old, new), actor=actor, now=now, subject=operator.id)
    return shown


@transaction.atomic
def replace_secret(*, operator: Operator, reason: str, actor: str, now: datetime) -> str:
    """Return a new secret. Calls carry both signatures until the old one is dropped, so the switch has no gap."""
    wallet = Wallet.objects.select_for_update().get(operator=operator)
    if protocol_of(wallet).public_key():
        raise Refusal("wallet_has_no_secret", "This wallet verifies with a public key, so it has no secret to replace.")
    if wallet.encrypted_old_key:
        raise Refusal("old_secret_in_use", "Drop the old secret first, once the operator has switched.")
    wallet.encrypted_old_key = wallet.encrypted_key
    secret: str = _new_key(wallet)["wallet_secret"]
    wallet.save()
    record(operator.stream, WALLET_SECRET_REPLACED(reason), actor=actor, now=now, subject=operator.id)
    return secret


@transaction.atomic
def drop_old_secret(*, operator: Operator, reason: str, actor: str, now: datetime) -> None:
    if Wallet.objects.filter(operator=operator).exclude(encrypted_old_key="").update(encrypted_old_key=""):
        record(operator.stream, WALLET_SECRET_DROPPED(reason), actor=actor, now=now, subject=operator.id)


def wallet_named(operator_slug: str) -> Wallet:
    wallets = Wallet.objects.select_related("operator")
    if wallet := wallets.filter(operator__slug__iexact=operator_slug.strip()).first():
        return wallet
    known = ", ".join(wallets.order_by("operator__slug").values_list("operator__slug", flat=True)) or "none"
    detail = f"No operator {operator_slug!r} has a seamless wallet set up. Those that have: {known}."
    raise Refusal("wallet_not_found", detail, status=404)


def attach_session(*, player: Player, session_id: UUID, currency: str, table: str, token: str) -> None:
    """Store a new session's token. The wallet is not called, since the token may not work until the launch ends."""
    if player.wallet == Player.Wallet.SEAMLESS:
        encrypted = token and vault.encrypt(token)
        WalletSession.objects.create(
            id=session_id, player=player, currency=currency, table=table, encrypted_token=encrypted
        )


def _new_key(wallet: Wallet) -> Json:
    wallet.encrypted_key = vault.encrypt(key := protocol_of(wallet).new_key())
    public_key = protocol_of(wallet).public_key()
    return {"public_key": public_key} if public_key else {"wallet_secret": key}


def _parse_settings(wallet: Wallet, given: dict[str, str]) -> dict[str, str]:
    parsed = {}
    for setting in protocol_of(wallet).settings:
        try:
            parsed[setting.name] = setting.parse(given.get(setting.name) or wallet.settings.get(setting.name, ""))
        except ValueError as error:
            raise Invalid({setting.name: str(error)}) from None
    if unknown := given.keys() - parsed.keys():
        raise Invalid(dict.fromkeys(sorted(unknown), f"A {wallet.operator.wallet} wallet has no such setting."))
    return parsed


def public_settings(wallet: Wallet) -> Json:
    """Return the settings as events and approvals show them."""
    shown: Json = {"url": wallet.url, "seconds": wallet.seconds, "most_calls": wallet.most_calls}
    for setting in protocol_of(wallet).settings:
        value = wallet.settings[setting.name]
        shown[setting.digest_name or setting.name] = digest(value) if setting.digest_name else value
    return shown
