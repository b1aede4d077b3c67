"""Reading the fields of a wallet's requests and responses."""

from typing import Any, TypeVar
from uuid import UUID

from core.formats import Json
from core.money import MAX_AMOUNT
from core.outbound import Response

Value = TypeVar("Value", str, int, bool, UUID)


def field(fields: Json, name: str, kind: type[Value]) -> Value:
    """Return a required field of this type, or raise KeyError or ValueError."""
    value: Any = UUID(str(fields[name])) if kind is UUID else fields[name]
    if type(value) is not kind:
        raise ValueError(name)
    return value


def amount_in(fields: Json, *, units: int = 1) -> int:
    """Return a request's amount in minor units, each of which is `units` of the wallet's."""
    amount, rest = divmod(field(fields, "amount", int), units)
    if rest or not 0 <= amount <= MAX_AMOUNT:
        raise ValueError("amount")
    return amount


def balance_in(fields: Json, *, units: int = 1) -> int | None:
    """Return a response's balance in minor units, rounded down. An overdraft counts as zero."""
    stated = fields.get("balance")
    return min(max(stated // units, 0), MAX_AMOUNT) if type(stated) is int else None


def is_same_id(stated: object, sent: UUID | str) -> bool:
    """Whether a response echoes this id, in any of the ways in which a UUID is written."""
    try:
        return UUID(str(stated).strip().lower()) == UUID(str(sent))
    except ValueError:
        return False


def excerpt(response: Response) -> str:
    """Return the start of a response on one line, in text that any database and terminal takes."""
    text = response.body[:240].decode(errors="replace")
    return f"HTTP {response.status} {''.join(each if each.isprintable() else ' ' for each in text)}".strip()
