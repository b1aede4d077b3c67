"""The sandbox's two protocols: a request is verified and read, given to the book, and answered."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar
from uuid import UUID

from standardwebhooks import Webhook, WebhookVerificationError

from core import vault
from core.currencies import parse_currency
from core.formats import Json
from core.money import MAX_AMOUNT
from operators.models import Operator
from wallets.remote.cases import CONDITION_PATH, Case, Condition
from wallets.remote.models import Wallet
from wallets.remote.protocols import hub88
from wallets.remote.protocols.calls import Outcome, Verb, as_object
from wallets.remote.sandbox.book import Book, Movement

Value = TypeVar("Value")

_HUB88_VERBS = {path: verb for verb, path in hub88.PATHS.items()}
_HUB88_STATUSES = {outcome: status for status, outcome in hub88.STATUSES.items()}


class Incoming(NamedTuple):
    path: str
    headers: Mapping[str, str]
    body: bytes

    @property
    def verb(self) -> Verb | None:
        return _HUB88_VERBS.get(self.path) or next((verb for verb in Verb if self.path == f"/{verb}"), None)


def answer(request: Incoming, *, wallet: Wallet, book: Book) -> tuple[int, Json]:
    is_hub88, fields = wallet.operator.wallet == Operator.Wallet.HUB88, as_object(request.body)
    if request.path != CONDITION_PATH and (not request.verb or is_hub88 != (request.path in _HUB88_VERBS)):
        return 404, {"code": "not_found"}
    try:
        if not _is_signed(request, wallet) and Case.BAD_SIGNATURE not in book.faults:
            refusal = {"status": "RS_ERROR_INVALID_SIGNATURE"}
            return (200, refusal) if is_hub88 else (401, {"code": Outcome.INVALID_SIGNATURE.value})
        if not request.verb:
            book.set_condition(_field(fields, "player_id", str), Condition(fields["condition"]))
            return 200, {"condition": fields["condition"]}
        if is_hub88:
            return 200, _hub88(request.verb, fields, book, usual_currency=wallet.operator.currencies[0])
        return _native(request.verb, fields, book)
    except (KeyError, ValueError) as error:
        if is_hub88:
            return 200, {"status": "RS_ERROR_WRONG_SYNTAX"}
        return 400, {"code": "invalid_request", "detail": f"Missing or wrong: {error}"}


def _native(verb: Verb, fields: Json, book: Book) -> tuple[int, Json]:
    id, player = _field(fields, "id", str), _field(fields, "player_id", str)
    currency, outcome = parse_currency(_field(fields, "currency", str)), Outcome.OK
    if fields["type"] != verb:
        raise ValueError("type")
    if verb != Verb.BALANCE:
        links = _id(fields.get("debit")), _id(fields["cycle"]), fields.get("closes") is True
        outcome = book.take(Movement(verb.value, id, player, currency, _amount(fields, units=1), *links))
    balance = book.balance(player, currency)
    if outcome == Outcome.OK:
        return 200, {"id": id, "balance": balance}
    return 409, {"code": outcome.value, "balance": balance}


def _hub88(verb: Verb, fields: Json, book: Book, *, usual_currency: str) -> Json:
    player, outcome = _field(fields, "supplier_user", str), Outcome.OK
    _field(fields, "game_code", str)
    stated = parse_currency(_field(fields, "currency", str)) if verb in (Verb.DEBIT, Verb.CREDIT) else None
    currency = book.currency_of(_field(fields, "token", str), stated) or usual_currency
    units = hub88.units_in_minor(currency)
    if verb != Verb.BALANCE:
        id, amount = _field(fields, "transaction_uuid", str), _amount(fields, units=units) if stated else 0
        debit = None if verb == Verb.DEBIT else _field(fields, "reference_transaction_uuid", str)
        links = debit, _field(fields, "round", str), _field(fields, "round_closed", bool)
        outcome = book.take(Movement(verb.value, id, player, currency, amount, *links))
    return {
        "status": _HUB88_STATUSES[outcome],
        "request_uuid": _field(fields, "request_uuid", str),
        "user": player,
        "currency": currency,
        "balance": book.balance(player, currency) * units,
    }


def _is_signed(request: Incoming, wallet: Wallet) -> bool:
    key = vault.decrypt(wallet.encrypted_key)
    if wallet.operator.wallet == Operator.Wallet.HUB88:
        return hub88.is_signed(request.body, request.headers.get(hub88.SIGNATURE.lower(), ""), hub88.public_key_of(key))
    try:
        Webhook(key).verify(request.body, dict(request.headers), json_parse=False)
    except WebhookVerificationError:
        return False
    return True


def _field(fields: Json, name: str, kind: type[Value]) -> Value:
    value: Value = fields[name]
    if type(value) is not kind:
        raise ValueError(name)
    return value


def _amount(fields: Json, *, units: int) -> int:
    amount, rest = divmod(_field(fields, "amount", int), units)
    if rest or not 0 <= amount <= MAX_AMOUNT:
        raise ValueError("amount")
    return amount


def _id(value: Any) -> str | None:
    return None if value is None else str(UUID(str(value)))
