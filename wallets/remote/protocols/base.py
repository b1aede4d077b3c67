"""The interface that every wallet protocol implements."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from typing import ClassVar, NamedTuple
from uuid import UUID

from core import vault
from core.formats import Json
from core.outbound import Response, new_secret
from operators.wallet_types import WalletType
from wallets.remote.models import Wallet
from wallets.remote.protocols.calls import Call, CallResult, Outcome, Request, Verb, as_bytes


class Setting(NamedTuple):
    """A protocol's own setting, which is no secret. It is an option of `setup` and a field in the back office."""

    name: str  # starts with the protocol's name
    label: str
    parse: Callable[[str], str]  # raises ValueError with a message for people
    digest_name: str = ""  # if it has one, `setup` reads the value from a file, and events hold only its SHA-256


class WalletProtocol(WalletType, ABC):
    """Builds one wallet's requests and reads its responses. It sends nothing: `wallets.remote.client` does."""

    paths: ClassVar[Mapping[Verb, str]]  # under the wallet's address
    settings: ClassVar[Sequence[Setting]] = ()  # their values are in `Wallet.settings`
    urls: ClassVar[str] = ""  # the module with the routes that the aggregator calls, served under /v1/NAME/
    balance_needs_session: ClassVar[bool] = False
    credit_needs_bet: ClassVar[bool] = False
    may_refuse_unknown_rollback: ClassVar[bool] = False

    def __init__(self, wallet: Wallet) -> None:
        self.wallet = wallet

    @cached_property
    def keys(self) -> list[str]:
        """The key that Cutcard signs with, and then the old one while it is being replaced."""
        return [vault.decrypt(key) for key in (self.wallet.encrypted_key, self.wallet.encrypted_old_key) if key]

    def new_key(self) -> str:
        return new_secret()

    def public_key(self) -> str | None:
        """Return the key that verifies Cutcard's calls, or None if the wallet shares the signing key as a secret."""
        return None

    def build_request(self, call: Call, *, now: datetime) -> Request:
        body = as_bytes(self.request_body(call))
        return Request(self.paths[call.verb], body, self.sign(body, message_id=call.id, now=now))

    @abstractmethod
    def request_body(self, call: Call) -> Json: ...

    @abstractmethod
    def sign(self, body: bytes, *, message_id: UUID, now: datetime) -> dict[str, str]:
        """Return the headers that authenticate this body."""

    @abstractmethod
    def read_response(self, call: Call, request: Request, response: Response) -> CallResult:
        """Return `Outcome.OK` only for a response that clearly accepts this very call."""

    # The sandbox plays the wallet's part with the remaining methods.

    @abstractmethod
    def is_signed(self, request: Request) -> bool:
        """Whether Cutcard signed this request, whose header names are in lower case."""

    @abstractmethod
    def read_request(self, verb: Verb, fields: Json) -> Call:
        """Reverse `request_body`, or raise KeyError or ValueError. The currency is empty if only the token gives it."""

    @abstractmethod
    def build_response(self, call: Call, fields: Json, outcome: Outcome, balance: int) -> Response: ...

    @abstractmethod
    def build_rejection(self, outcome: Outcome, detail: str = "") -> Response:
        """Respond to a request that has an `INVALID_SIGNATURE`, or cannot be read (`MISCONFIGURED`)."""
