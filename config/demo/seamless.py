"""The demo's second operator, whose money is in a sandbox wallet that the web process itself serves."""

from datetime import datetime
from functools import cached_property

from asgiref.typing import ASGI3Application, ASGIReceiveCallable, ASGISendCallable, Scope
from django.conf import settings
from django.db import transaction

from config.demo.casino import add_demo_tables
from core.commands import ACTOR
from operators.models import Operator
from operators.onboarding import create_operator
from wallets.remote.configuration import configure_wallet
from wallets.remote.models import Wallet
from wallets.remote.sandbox.server import Sandbox, open_book

SLUG = "demo-seamless"
PATH = "/demo/wallet"


@transaction.atomic
def open_seamless_demo(*, beside: Operator, now: datetime) -> Operator:
    """Creates the seamless operator if it is missing, with the same tables and staff as the demo operator."""
    if operator := Operator.objects.filter(slug=SLUG).first():
        return operator
    operator = create_operator(
        name=f"{beside.name} (seamless)",
        slug=SLUG,
        currencies=["EUR"],
        time_zone=beside.time_zone,
        wallet=Operator.Wallet.SEAMLESS,
        actor=ACTOR,
        now=now,
    )
    configure_wallet(operator=operator, url=_address(), actor=ACTOR, now=now)
    add_demo_tables(operator, now)
    operator.staff.set(beside.staff.all())
    return operator


def follow_port(*, now: datetime) -> None:
    """Points the wallet at the server's present port, unless staff have chosen another wallet."""
    if (wallet := _wallet()) and wallet.url.endswith(PATH):
        configure_wallet(operator=wallet.operator, url=_address(), actor=ACTOR, now=now)


class DemoWallet:
    """Serves the sandbox wallet on the event loop, since all of Django's threads may be waiting for it."""

    def __init__(self, application: ASGI3Application) -> None:
        self._application = application

    async def __call__(self, scope: Scope, receive: ASGIReceiveCallable, send: ASGISendCallable) -> None:
        is_ours = scope["type"] == "http" and scope["path"].startswith(f"{PATH}/")
        await (self._sandbox if is_ours else self._application)(scope, receive, send)

    @cached_property
    def _sandbox(self) -> Sandbox:
        return Sandbox(book=open_book(SLUG), find_wallet=_wallet, prefix=PATH)


def _wallet() -> Wallet | None:
    return Wallet.objects.select_related("operator").filter(operator__slug=SLUG).first()


def _address() -> str:
    return f"http://{'[::1]' if ':' in settings.HOST else '127.0.0.1'}:{settings.PORT}{PATH}"
