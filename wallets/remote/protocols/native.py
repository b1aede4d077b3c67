"""Cutcard's own wallet protocol, as `docs/wallets.md` describes it."""

from collections.abc import Sequence
from datetime import datetime

from core.formats import Json
from core.outbound import Reply, signature_headers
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

_NO_CODE = (Outcome.OK, Outcome.MISCONFIGURED, Outcome.GARBLED, Outcome.NO_ANSWER)
CODES = {outcome.value: outcome for outcome in Outcome if outcome not in _NO_CODE}


class Native:
    def __init__(self, secrets: Sequence[str]) -> None:
        self._secrets = secrets

    def write(self, call: Call, *, now: datetime) -> Request:
        # The signature does not cover the path, so the body names the call too.
        fields: Json = {
            "type": call.verb.value,
            "id": str(call.id),
            "player_id": call.player_id,
            "currency": call.currency,
            "test": call.test,
            "token": call.token,
            "session": call.session and str(call.session),
            "table": call.table,
        }
        if call.verb != Verb.BALANCE:
            links = {"round": call.round, "cycle": call.cycle, "bet": call.bet}
            fields |= {"amount": call.amount} | {name: id and str(id) for name, id in links.items()}
        if call.verb in (Verb.CREDIT, Verb.ROLLBACK):
            fields |= {"debit": call.debit and str(call.debit), "closes": call.closes}
        if call.verb == Verb.CREDIT:
            fields["reason"] = call.reason
        body = as_bytes(fields)
        headers = signature_headers(secrets=self._secrets, message_id=str(call.id), body=body, now=now)
        return Request(f"/{call.verb}", body, headers)

    def read(self, call: Call, request: Request, reply: Reply) -> Answer:
        body = as_object(reply.body)
        balance, refused = balance_in(body), CODES.get(str(body.get("code")).strip().lower())
        if refused and 200 <= reply.status < 300:
            return Answer(refused, balance, quoted(reply), in_doubt=True)
        if reply.status == 200 and is_same_id(body.get("id"), call.id) and balance is not None:
            return Answer(Outcome.OK, balance, quoted(reply))
        if 400 <= reply.status < 500 and isinstance(body.get("code"), str):
            return Answer(refused or Outcome.REFUSED, balance, quoted(reply))
        return Answer(Outcome.GARBLED, None, quoted(reply))
