"""Operator keys: making, finding, rotating and revoking them. Only a key's hash is stored."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from django.db import transaction

from core.addresses import is_within, parse_networks
from core.errors import Invalid, Refusal
from core.events.journal import record
from core.events.kinds import Body, Payload
from core.events.models import Event
from core.formats import Json, timestamp, timestamp_or_none
from core.locking import lock
from core.tokens import digest, new_token
from operators.event_kinds import KEY_BOUND, KEY_ISSUED, KEY_REVOKED, KEY_ROTATED
from operators.models import Operator, OperatorKey

LAST_USE_PRECISION = timedelta(minutes=1)
MAX_OVERLAP_HOURS = 30 * 24


class NewKey(NamedTuple):
    key: OperatorKey
    secret: str  # it cannot be read again


@transaction.atomic
def create_key(
    *,
    operator: Operator,
    label: str,
    scopes: Collection[str] = OperatorKey.Scope.values,
    addresses: Collection[str] = (),
    actor: str,
    now: datetime,
) -> NewKey:
    if not label.strip():
        raise Invalid({"label": "Say what the key is for."})
    secret = new_token("ck")
    key = operator.keys.create(
        label=label.strip(),
        hint=secret[:9],
        digest=digest(secret),
        scopes=sorted(set(scopes)),
        addresses=parse_networks(addresses),
        created_at=now,
    )
    _record(key, KEY_ISSUED(key.scopes, key.addresses), actor, now)
    return NewKey(key, secret)


def issue_key(
    *, operator: Operator, label: str, scopes: Collection[str] = OperatorKey.Scope.values, actor: str, now: datetime
) -> str:
    """Creates a key that works from any address, and returns only its secret."""
    return create_key(operator=operator, label=label, scopes=scopes, actor=actor, now=now).secret


@transaction.atomic
def rotate_key(*, key: OperatorKey, overlap_hours: int, actor: str, now: datetime) -> NewKey:
    """Creates a key with the same powers. The old one works for the overlap, so that no request fails meanwhile."""
    if lock(key).has_ended(now):
        raise Refusal("key_ended", "This key has stopped working. Create a new one.")
    key.ends_at = min(filter(None, (key.ends_at, now + timedelta(hours=overlap_hours))))
    key.save(update_fields=["ends_at"])
    new = create_key(
        operator=key.operator, label=key.label, scopes=key.scopes, addresses=key.addresses, actor=actor, now=now
    )
    _record(key, KEY_ROTATED(new.key.id, key.ends_at), actor, now)
    return new


@transaction.atomic
def revoke_key(*, key: OperatorKey, reason: str = "", actor: str, now: datetime) -> None:
    """Ends the key at once. Repeating the call is harmless."""
    if not lock(key).has_ended(now):
        key.ends_at = now
        key.save(update_fields=["ends_at"])
        _record(key, KEY_REVOKED(reason), actor, now)


@transaction.atomic
def bind_key(*, key: OperatorKey, addresses: Collection[str], actor: str, now: datetime) -> None:
    """Restricts the key to these addresses. With none, it works from anywhere."""
    old, key.addresses = lock(key).addresses, parse_networks(addresses)
    if old != key.addresses:
        key.save(update_fields=["addresses"])
        _record(key, KEY_BOUND(old, key.addresses), actor, now)


def find_key(*, secret: str, address: str, now: datetime) -> OperatorKey:
    """Authenticates a request by its key and the address that it came from."""
    try:
        key = OperatorKey.objects.select_related("operator").get(digest=digest(secret))
    except OperatorKey.DoesNotExist:
        raise Refusal("invalid_key", "This is not an operator key of this server.", status=401) from None
    if key.has_ended(now):
        raise Refusal("invalid_key", "This operator key was revoked or has expired.", status=401)
    if key.addresses and not is_within(address, key.addresses):
        detail = f"This key may not be used from {address}. If that is a proxy, list it in CUTCARD_TRUSTED_PROXIES."
        raise Refusal("address_not_allowed", detail, status=403)
    if not key.used_at or key.used_at + LAST_USE_PRECISION <= now:
        OperatorKey.objects.filter(pk=key.pk, used_at=key.used_at).update(used_at=now)
    return key


def require_no_stronger(caller: OperatorKey, *, scopes: Collection[str], addresses: Collection[str]) -> None:
    """Refuses scopes and addresses that the caller lacks, so that no key gains powers through another."""
    if lacking := sorted(set(scopes) - set(caller.scopes)):
        raise Refusal("scope_missing", f"Your own key lacks {', '.join(lacking)}.", status=403, field="scopes")
    networks = parse_networks(addresses)
    if caller.addresses and not (networks and all(is_within(each, caller.addresses) for each in networks)):
        detail = f"Must lie within those of your own key: {', '.join(caller.addresses)}."
        raise Refusal("address_not_allowed", detail, status=403, field="addresses")


def first_issuer(operator: Operator, actor: str) -> str:
    """Returns who issued the first key in the chain that led to this one. Any other actor is returned as it is."""
    if actor.startswith("key:"):
        issued = Event.objects.filter(subject__in=operator.keys.values("id"), kind=KEY_ISSUED)
        issuers = {f"key:{key_id}": issuer for key_id, issuer in issued.values_list("subject", "actor")}
        while actor in issuers:
            actor = issuers.pop(actor)
    return actor


def was_revoked(actor: str) -> bool:
    """Whether the actor is a key that was revoked. One that ended by rotation was not."""
    kind, _, pk = actor.partition(":")
    return kind == "key" and Event.objects.filter(subject=UUID(pk), kind=KEY_REVOKED).exists()


def key_json(key: OperatorKey) -> Json:
    return {
        "id": str(key.id),
        "label": key.label,
        "hint": key.hint,
        "scopes": key.scopes,
        "addresses": key.addresses,
        "created_at": timestamp(key.created_at),
        "used_at": timestamp_or_none(key.used_at),
        "ends_at": timestamp_or_none(key.ends_at),
    }


def _record(key: OperatorKey, payload: Payload[Body], actor: str, now: datetime) -> None:
    record(key.operator.stream, payload, actor=actor, now=now, subject=key.id)
