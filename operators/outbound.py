"""The one way in which Cutcard calls an operator: one address, no redirect, a deadline, and a bounded answer."""

import asyncio
import base64
import os
import secrets
import ssl
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import cache
from ipaddress import ip_address
from threading import Thread
from typing import NamedTuple

import httpx
from django.conf import settings
from standardwebhooks import Webhook

from operators.refusals import Invalid

MOST_ANSWER_BYTES = 64 * 1024
MOST_URL_LENGTH = 500

_HEADERS = {"Content-Type": "application/json", "Accept-Encoding": "identity", "User-Agent": "Cutcard"}


class Reply(NamedTuple):
    status: int
    body: bytes


class NoReply(Exception):
    """No whole answer came, so the operator may or may not have acted. The text says why, for staff to read."""


def check_url(url: str, *, field: str = "url") -> str:
    """The address without stray spaces, if Cutcard may call it."""
    url = url.strip()
    try:
        parts = httpx.URL(url)
        host, port = parts.host, parts.port
    except (httpx.InvalidURL, ValueError):
        raise Invalid({field: "Must be an address such as https://casino.example/cutcard."}) from None
    if not host or " " in url or len(url) > MOST_URL_LENGTH or not 0 < (443 if port is None else port) < 2**16:
        raise Invalid({field: "Must be an address such as https://casino.example/cutcard."})
    if parts.userinfo or "#" in url:
        raise Invalid({field: "Must hold no user name, password or #fragment. Calls are signed instead."})
    if parts.scheme != "https" and (parts.scheme != "http" or settings.PRODUCTION or not _is_loopback(host)):
        unless = "" if settings.PRODUCTION else ", unless it is on this machine (http://127.0.0.1:…)"
        raise Invalid({field: f"Must start with https://{unless}."})
    return url


def new_secret() -> str:
    """A Standard Webhooks secret."""
    return f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"


def signature_headers(*, secrets: Sequence[str], message_id: str, body: bytes, now: datetime) -> dict[str, str]:
    """One signature for each secret, so that the old one and the new both verify while a secret is being replaced."""
    return {
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(Webhook(secret).sign(message_id, now, body) for secret in secrets),
    }


def post(*, url: str, body: bytes, headers: Mapping[str, str], seconds: float) -> Reply:
    """Send JSON, with no lock held. `seconds` covers the whole call. A redirect is an answer like any other."""
    try:
        request = httpx.Request("POST", check_url(url), content=body, headers=_HEADERS | dict(headers))
    except Invalid as refusal:
        raise NoReply(refusal.detail) from None
    loop, transport = _caller(os.getpid())
    return asyncio.run_coroutine_threadsafe(_exchange(transport, request, seconds), loop).result()


async def _exchange(transport: httpx.AsyncHTTPTransport, request: httpx.Request, seconds: float) -> Reply:
    # A socket's timeout starts again at each byte. Only cancelling bounds a slow name server or an answer that drips.
    try:
        async with asyncio.timeout(seconds):
            response, body = await transport.handle_async_request(request), b""
            try:
                async for chunk in response.aiter_raw():
                    if len(body := body + chunk) > MOST_ANSWER_BYTES:
                        raise NoReply(f"The answer is longer than {MOST_ANSWER_BYTES} bytes.")
            finally:
                await response.aclose()
            return Reply(response.status_code, body)
    except TimeoutError:
        raise NoReply(f"No answer within {seconds:g} s.") from None
    except (httpx.TransportError, OSError) as error:
        raise NoReply(f"The connection failed: {str(error) or type(error).__name__}") from None


@cache
def _caller(process_id: int) -> tuple[asyncio.AbstractEventLoop, httpx.AsyncHTTPTransport]:
    """Each process keeps its connections on one event loop. A bare transport knows no cookie, proxy or redirect."""
    loop = asyncio.new_event_loop()
    loop.set_default_executor(ThreadPoolExecutor(64))  # for name lookups, of which one operator's may all hang
    Thread(target=loop.run_forever, name="outbound", daemon=True).start()
    # Idle connections are dropped before the five seconds after which many servers close them.
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=100, keepalive_expiry=3)
    return loop, httpx.AsyncHTTPTransport(verify=ssl.create_default_context(), limits=limits)


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
