"""The sandbox over HTTP, as an ASGI application, with the mishaps that a network brings."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum
from random import Random

from asgiref.typing import ASGIReceiveCallable, ASGISendCallable, Scope
from django.conf import settings
from django.db import close_old_connections

from core.api.parser import MAX_BYTES
from wallets.remote.cases import Case
from wallets.remote.models import Wallet
from wallets.remote.protocols.calls import as_bytes
from wallets.remote.sandbox.book import Book
from wallets.remote.sandbox.counter import Incoming, answer

Outgoing = tuple[int, bytes]
FOREVER_SECONDS = 60  # longer than any caller waits


class Mishap(StrEnum):
    BEFORE = "before"  # an error, and the wallet never saw the call
    AFTER = "after"  # an error, although the wallet took it
    LATE = "late"  # it reaches the wallet when the caller has given up
    SLOW = "slow"  # it is taken at once, and answered when the caller has given up
    TWICE = "twice"  # it reaches the wallet twice
    GARBLED = "garbled"  # it is taken, and half of the answer is lost
    HANG = "hang"  # it is never taken or answered


def open_book(operator_slug: str, *, faults: Sequence[Case] = ()) -> Book:
    (folder := settings.DATA_DIR / "sandbox").mkdir(parents=True, exist_ok=True)
    return Book(folder / f"{operator_slug}.sqlite3", faults=faults)


class Sandbox:
    """`find_wallet` gives the operator's settings, and is asked at each call, so that a new secret holds at once."""

    def __init__(
        self,
        *,
        book: Book,
        find_wallet: Callable[[], Wallet | None],
        prefix: str = "",
        mishaps: Sequence[Mishap] = (),
        rate: float = 0,
        seed: int | None = None,
        log: Callable[[Incoming, Outgoing, Mishap | None], None] | None = None,
    ) -> None:
        self.book, self.mishaps, self.rate, self.random = book, mishaps, rate, Random(seed)
        self._find_wallet, self._prefix, self._log = find_wallet, prefix, log
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="sandbox")

    async def __call__(self, scope: Scope, receive: ASGIReceiveCallable, send: ASGISendCallable) -> None:
        if scope["type"] != "http":
            return
        body, more = b"", True
        while more and len(body) <= MAX_BYTES:
            if (message := await receive())["type"] != "http.request":
                return
            body, more = body + message.get("body", b""), message.get("more_body", False)
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        status, content = await self.respond(Incoming(scope["path"].removeprefix(self._prefix), headers, body))
        sent = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(content))]
        await send({"type": "http.response.start", "status": status, "headers": sent, "trailers": False})
        await send({"type": "http.response.body", "body": content, "more_body": False})

    async def respond(self, request: Incoming) -> Outgoing:
        unlucky = request.verb and self.mishaps and self.random.random() < self.rate
        mishap = self.random.choice(self.mishaps) if unlucky else None
        outgoing = await self.suffer(request, mishap)
        if self._log:
            self._log(request, outgoing, mishap)
        return outgoing

    async def suffer(self, request: Incoming, mishap: Mishap | None) -> Outgoing:
        if mishap in (Mishap.BEFORE, Mishap.HANG):
            await asyncio.sleep(FOREVER_SECONDS if mishap == Mishap.HANG else 0)
            return 503, b'{"code":"unavailable"}'
        if mishap == Mishap.LATE:
            await self._outwait_caller()
        status, content = await self._take(request)
        if mishap == Mishap.TWICE:
            return await self._take(request)
        if mishap == Mishap.SLOW:
            await self._outwait_caller()
        if mishap == Mishap.AFTER:
            return 502, b"Bad Gateway"
        return status, content[: len(content) // 2] if mishap == Mishap.GARBLED else content

    async def _outwait_caller(self) -> None:
        """By a little or by seconds, so that a late debit comes now before its rollback and now after it."""
        wallet = await asyncio.get_running_loop().run_in_executor(self._thread, self._find_wallet)
        await asyncio.sleep((wallet.seconds if wallet else 0) + self.random.uniform(0.1, 2))

    async def _take(self, request: Incoming) -> Outgoing:
        def take() -> Outgoing:
            close_old_connections()
            wallet = self._find_wallet()
            status, body = answer(request, wallet=wallet, book=self.book) if wallet else (404, {"code": "not_found"})
            return status, as_bytes(body)

        return await asyncio.get_running_loop().run_in_executor(self._thread, take)
