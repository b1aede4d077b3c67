"""The wallet calls of Hub88's supplier API, and the signature that both sides use."""

import base64
from datetime import datetime
from functools import lru_cache
from uuid import uuid4

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from cryptography.hazmat.primitives.hashes import SHA256

from core.currencies import DECIMALS
from core.formats import Json
from core.outbound import Reply
from wallets.remote.protocols.calls import (
    Answer,
    Call,
    Outcome,
    Request,
    Verb,
    as_bytes,
    as_object,
    balance_in,
    is_same_id,
    quoted,
)

SIGNATURE = "X-Hub88-Signature"
KEY_BITS = 2048
PATHS = {
    Verb.BALANCE: "/supplier/generic/v2/user/balance",
    Verb.DEBIT: "/supplier/generic/v2/transaction/bet",
    Verb.CREDIT: "/supplier/generic/v2/transaction/win",
    Verb.ROLLBACK: "/supplier/generic/v2/transaction/rollback",
}
STATUSES = {
    "RS_OK": Outcome.OK,
    "RS_ERROR_NOT_ENOUGH_MONEY": Outcome.INSUFFICIENT_FUNDS,
    "RS_ERROR_LIMIT_REACHED": Outcome.LIMIT_REACHED,
    "RS_ERROR_USER_DISABLED": Outcome.PLAYER_BLOCKED,
    "RS_ERROR_INVALID_TOKEN": Outcome.INVALID_TOKEN,
    "RS_ERROR_TOKEN_EXPIRED": Outcome.INVALID_TOKEN,
    "RS_ERROR_INVALID_SIGNATURE": Outcome.INVALID_SIGNATURE,
    "RS_ERROR_DUPLICATE_TRANSACTION": Outcome.ID_REUSED,
    "RS_ERROR_TRANSACTION_DOES_NOT_EXIST": Outcome.UNKNOWN_DEBIT,
    "RS_ERROR_INVALID_PARTNER": Outcome.MISCONFIGURED,
    "RS_ERROR_INVALID_GAME": Outcome.MISCONFIGURED,
    "RS_ERROR_WRONG_CURRENCY": Outcome.MISCONFIGURED,
    "RS_ERROR_WRONG_SYNTAX": Outcome.MISCONFIGURED,
    "RS_ERROR_WRONG_TYPES": Outcome.MISCONFIGURED,
    "RS_ERROR_UNKNOWN": Outcome.REFUSED,
}


class Hub88:
    def __init__(self, private_key: str) -> None:
        self._private_key = private_key

    def write(self, call: Call, *, now: datetime) -> Request:
        fields: Json = {
            "request_uuid": str(uuid4()),
            "supplier_user": call.player_id,
            "token": call.token,
            "game_code": call.table,
        }
        if call.verb != Verb.BALANCE:
            fields |= {"transaction_uuid": str(call.id), "round": str(call.cycle), "round_closed": call.closes}
        if call.verb in (Verb.DEBIT, Verb.CREDIT):
            fields |= {"currency": call.currency, "amount": call.amount * units_in_minor(call.currency)}
            fields["meta"] = {"test": call.test}
        if call.debit:
            fields["reference_transaction_uuid"] = str(call.debit)
        body = as_bytes(fields)
        return Request(PATHS[call.verb], body, {SIGNATURE: sign(body, self._private_key)})

    def read(self, call: Call, request: Request, reply: Reply) -> Answer:
        body = as_object(reply.body)
        status, balance = str(body.get("status")), balance_in(body, units=units_in_minor(call.currency))
        is_ours = is_same_id(body.get("request_uuid"), as_object(request.body)["request_uuid"])
        if str(body.get("currency") or call.currency).upper() != call.currency:
            balance = None
        if reply.status == 200 and status == "RS_OK" and is_ours and (balance is not None or call.debit):
            return Answer(Outcome.OK, balance, quoted(reply))
        # A request that could not be read has no id to give back.
        if reply.status == 200 and status.startswith("RS_ERROR_") and (is_ours or not body.get("request_uuid")):
            return Answer(STATUSES.get(status, Outcome.REFUSED), balance, quoted(reply))
        return Answer(Outcome.GARBLED, None, quoted(reply))


def units_in_minor(currency: str) -> int:
    """Hub88 counts in hundred-thousandths of the major unit."""
    return 100_000 // int(10 ** DECIMALS[currency])


def new_private_key() -> str:
    key = rsa.generate_private_key(public_exponent=65537, key_size=KEY_BITS)
    pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return pem.decode()


def public_key_of(private_key: str) -> str:
    return _pem(_private(private_key).public_key())


def parse_public_key(text: str) -> str:
    """A PEM key as it survives e-mail and chat: with any line breaks, or without its first and last line."""
    letters = "".join(part for part in text.lstrip("\ufeff").split("-----") if "KEY" not in part.split())
    try:
        key = serialization.load_der_public_key(base64.b64decode("".join(letters.replace("\\n", " ").split())))
    except (ValueError, UnsupportedAlgorithm):
        raise ValueError("Must be a public key in PEM, which starts with -----BEGIN PUBLIC KEY-----.") from None
    if not isinstance(key, rsa.RSAPublicKey) or key.key_size < KEY_BITS:
        raise ValueError(f"Must be an RSA key of {KEY_BITS} bits or more.")
    return _pem(key)


def sign(body: bytes, private_key: str) -> str:
    return base64.b64encode(_private(private_key).sign(body, padding.PKCS1v15(), SHA256())).decode()


def is_signed(body: bytes, signature: str, public_key: str) -> bool:
    try:
        key = serialization.load_pem_public_key(public_key.encode())
        if not isinstance(key, rsa.RSAPublicKey):
            return False
        key.verify(base64.b64decode(signature, validate=True), body, padding.PKCS1v15(), SHA256())
    except (InvalidSignature, ValueError):
        return False
    return True


@lru_cache(maxsize=256)  # loading checks the key, which takes longer than many signatures
def _private(pem: str) -> rsa.RSAPrivateKey:
    key = serialization.load_pem_private_key(pem.encode(), None)
    if not isinstance(key, rsa.RSAPrivateKey):
        raise ValueError("Hub88 signs with RSA.")
    return key


def _pem(key: rsa.RSAPublicKey) -> str:
    return key.public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo).decode()
