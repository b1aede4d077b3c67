"""A call to a wallet and its answer, whatever the protocol."""

import json
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple, Protocol
from uuid import UUID

from core.formats import Json
from core.money import MAX_AMOUNT
from core.outbound import Reply


class Verb(StrEnum):
    BALANCE = "balance"
    DEBIT = "debit"
    CREDIT = "credit"
    ROLLBACK = "rollback"


class Outcome(StrEnum):
    OK = "ok"
    INSUFFICIENT_FUNDS = "insufficient_funds"
    LIMIT_REACHED = "limit_reached"
    PLAYER_BLOCKED = "player_blocked"
    INVALID_TOKEN = "invalid_token"
    INVALID_SIGNATURE = "invalid_signature"
    ID_REUSED = "id_reused"
    UNKNOWN_DEBIT = "unknown_debit"
    MISCONFIGURED = "misconfigured"  # the wallet does not know this partner, game or currency, or cannot read the call
    REFUSED = "refused"  # for any other reason
    GARBLED = "garbled"
    NO_ANSWER = "no_answer"


@dataclass(frozen=True, kw_only=True)
class Call:
    verb: Verb
    id: UUID
    player_id: str
    currency: str
    test: bool = False
    token: str | None = None
    session: UUID | None = None
    table: str | None = None
    amount: int = 0
    round: UUID | None = None
    cycle: UUID | None = None
    bet: UUID | None = None
    debit: UUID | None = None
    reason: str = ""
    closes: bool = False


class Request(NamedTuple):
    path: str
    body: bytes
    headers: dict[str, str]


class Answer(NamedTuple):
    outcome: Outcome
    balance: int | None = None
    detail: str = ""  # for staff
    in_doubt: bool = False  # it refuses the call in the form of an acceptance, so the wallet may have acted on it


class Dialect(Protocol):
    def write(self, call: Call, *, now: datetime) -> Request: ...

    def read(self, call: Call, request: Request, reply: Reply) -> Answer: ...


def as_bytes(body: Json) -> bytes:
    return json.dumps(body, separators=(",", ":")).encode()


def as_object(raw: bytes) -> Json:
    """Empty unless it is a JSON object."""
    try:
        body = json.loads(raw)
    except (ValueError, RecursionError):
        return {}
    return body if isinstance(body, dict) else {}


def is_same_id(stated: object, sent: UUID | str) -> bool:
    """In any of the ways in which a UUID is written."""
    try:
        return UUID(str(stated).strip().lower()) == UUID(str(sent))
    except ValueError:
        return False


def balance_in(body: Json, *, units: int = 1) -> int | None:
    """In minor units, each of which is `units` of the wallet's. An overdraft is shown as nothing to play with."""
    stated = body.get("balance")
    return min(max(stated // units, 0), MAX_AMOUNT) if type(stated) is int else None


def quoted(reply: Reply) -> str:
    """The start of an answer, on one line, in text that any database and terminal takes."""
    text = reply.body[:240].decode(errors="replace")
    return f"HTTP {reply.status} {''.join(each if each.isprintable() else ' ' for each in text)}".strip()
