"""Calls for one test player, each kept with its answer, so that a failure can be shown."""

from collections.abc import Callable, Collection
from dataclasses import replace

from django.utils import timezone

from core import outbound, vault
from core.formats import Json, new_id
from operators.models import Operator
from wallets.remote.cases import CONDITION_PATH, Condition
from wallets.remote.client import dialect_of, send
from wallets.remote.models import Wallet
from wallets.remote.protocols import hub88
from wallets.remote.protocols.calls import Answer, Call, Outcome, Verb, as_bytes, as_object
from wallets.remote.protocols.native import Native

UNCLEAR = (Outcome.GARBLED, Outcome.NO_ANSWER)
REFUSALS = [outcome for outcome in Outcome if outcome != Outcome.OK and outcome not in UNCLEAR]


class Failed(Exception):
    pass


class NotTried(Exception):
    pass


class Probe:
    """`about` is a call for the player's balance. `ask_person` has someone set a condition that the wallet will not."""

    def __init__(self, wallet: Wallet, about: Call, *, stake: int, ask_person: Callable[[Condition], None] | None):
        self.wallet, self.about, self.stake, self._ask_person = wallet, about, stake, ask_person
        self.is_hub88 = wallet.operator.wallet == Operator.Wallet.HUB88
        self.exchanges: list[Json] = []
        self._dialect = dialect_of(wallet)

    def debit(self, amount: int | None = None) -> Call:
        id, amount = new_id(), self.stake if amount is None else amount
        return replace(self.about, verb=Verb.DEBIT, id=id, amount=amount, round=new_id(), cycle=id, bet=new_id())

    def credit(self, debit: Call, amount: int | None = None, *, closes: bool = True) -> Call:
        amount = debit.amount if amount is None else amount
        return replace(
            debit, verb=Verb.CREDIT, id=new_id(), debit=debit.id, amount=amount, reason="payout", closes=closes
        )

    def rollback(self, debit: Call) -> Call:
        return replace(debit, verb=Verb.ROLLBACK, id=new_id(), debit=debit.id, closes=True)

    def send(self, call: Call, *, forged: bool = False) -> Answer:
        signer = self._dialect
        if forged:
            signer = hub88.Hub88(hub88.new_private_key()) if self.is_hub88 else Native([outbound.new_secret()])
        request = signer.write(call, now=timezone.now())
        answer = send(self.wallet, self._dialect, call, request)
        self.exchanges.append({"path": request.path, "request": request.body.decode(), "answer": answer.detail})
        return answer

    def balance(self) -> int:
        answer = self.send(replace(self.about, id=new_id()))
        if answer.outcome != Outcome.OK or answer.balance is None:
            raise Failed(f"The balance could not be read ({answer.outcome}).")
        return answer.balance

    def expect(
        self, what: str, call: Call, outcomes: Collection[Outcome], change: int, *, forged: bool = False
    ) -> None:
        """The call must be answered in one of these ways, and move the balance by just this much."""
        before = self.balance()
        self.exchanges.pop()
        answer, after = self.send(call, forged=forged), self.balance()
        if answer.outcome not in outcomes:
            wanted = "a refusal" if outcomes is REFUSALS else " or ".join(outcomes)
            raise Failed(f"{what} was answered with {answer.outcome}, not {wanted}.")
        if after - before != change:
            raise Failed(f"{what} moved the balance by {after - before}, not {change}.")
        if change and answer.balance != after:
            raise Failed(f"{what} was answered with a balance of {answer.balance}, but the balance is {after}.")
        self.exchanges.pop()

    def set_condition(self, condition: Condition) -> None:
        body = as_bytes({"player_id": self.about.player_id, "token": self.about.token, "condition": condition.value})
        key = vault.decrypt(self.wallet.encrypted_key)
        if self.is_hub88:
            headers = {hub88.SIGNATURE: hub88.sign(body, key)}
        else:
            headers = outbound.signature_headers(secrets=[key], message_id=str(new_id()), body=body, now=timezone.now())
        try:
            url = self.wallet.url + CONDITION_PATH
            reply = outbound.post(url=url, body=body, headers=headers, seconds=self.wallet.seconds)
        except outbound.NoReply:
            reply = None
        if reply and as_object(reply.body).get("condition") == condition:
            return
        if not self._ask_person:
            raise NotTried(
                f"The wallet does not serve {CONDITION_PATH}. Run with --ask, and set the condition by hand."
            )
        self._ask_person(condition)
