import socket
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import uvicorn
from django.conf import settings
from django.core.management.base import CommandParser

from core.commands import BadInput, CutcardCommand
from core.outbound import Response
from wallets.remote.cases import Case
from wallets.remote.client import find_wallet
from wallets.remote.configuration import wallet_named
from wallets.remote.protocols.calls import Request
from wallets.remote.sandbox.book import OPENING_BALANCE
from wallets.remote.sandbox.server import NetworkFault, Sandbox, open_book

_DEFAULT_NETWORK_FAULTS = [each for each in NetworkFault if each != NetworkFault.HANG]


class Command(CutcardCommand):
    help = "Be an operator's wallet, in its protocol and at its address on this machine, and print each call."

    def add_arguments(self, parser: CommandParser) -> None:
        several: dict[str, Any] = {"action": "append", "default": [], "metavar": "NAME"}
        parser.add_argument("operator", metavar="OPERATOR", help="the operator's slug")
        parser.add_argument(
            "--fault", choices=[case.value for case in Case], **several, help="a case to get wrong: %(choices)s"
        )
        parser.add_argument("--failure-rate", type=float, metavar="SHARE", help="of the calls, from 0 to 1")
        parser.add_argument(
            "--mishap",
            choices=[each.value for each in NetworkFault],
            **several,
            help="how those calls fail: %(choices)s",
        )
        parser.add_argument("--seed", type=int, help="makes the same calls fail in the same ways again")

    def run(self, *, operator: str, fault: list[str], mishap: list[str], seed: int | None, **options: Any) -> None:
        wallet = wallet_named(operator)
        address, rate = urlsplit(wallet.url), options["failure_rate"]
        if settings.PRODUCTION or address.scheme != "http":
            raise BadInput("The sandbox runs outside production, for a wallet whose address is http://127.0.0.1:PORT.")
        if not 0 <= (rate := float(bool(mishap)) if rate is None else rate) <= 1:
            raise BadInput("--failure-rate: must be from 0 to 1")
        sandbox = Sandbox(
            book=open_book(wallet.operator.slug, faults=[Case(name) for name in fault]),
            find_wallet=partial(find_wallet, wallet.pk),
            prefix=address.path,
            network_faults=[NetworkFault(name) for name in mishap] or _DEFAULT_NETWORK_FAULTS,
            rate=rate,
            seed=seed,
            log=self._log,
        )
        try:
            family = socket.AF_INET6 if ":" in (address.hostname or "") else socket.AF_INET
            listener = socket.create_server((address.hostname, address.port or 80), family=family)
        except OSError as error:
            raise BadInput(f"Cannot listen at {wallet.url}: {error.strerror}") from None
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.report({"url": wallet.url}, f"The sandbox wallet is at {wallet.url}. New players have {OPENING_BALANCE}.")
        self.stdout.flush()
        config = uvicorn.Config(
            sandbox, interface="asgi3", lifespan="off", ws="none", log_config=None, timeout_graceful_shutdown=1
        )
        with listener, suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])

    def _log(self, request: Request, response: Response, fault: NetworkFault | None) -> None:
        sent, status, body = request.body.decode(errors="replace"), response.status, response.body.decode()
        self.report(
            {"path": request.path, "request": sent, "status": status, "answer": body, "mishap": fault},
            f"> {request.path} {sent}\n< {status} {body}" + (f"  ({fault})" if fault else ""),
        )
        self.stdout.flush()
