from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import CommandParser
from django.db import connection
from django.utils import timezone

from config.setup import USUAL_LIMITS, set_up
from events.formats import Json
from games.engine.rules import PRESETS
from games.tables.changes import Limits
from operators.command import BadInput, CutcardCommand, migrations_pending, read_text
from operators.currencies import parse_currency
from operators.models import Operator
from operators.staff.invitations import LIFETIME
from wallets.money import format_money, parse_money

_DETAILS = ("name", "slug", "time_zone", "jurisdiction", "wallet", "manager", "compliance")


class Command(CutcardCommand):
    help = "Create a real operator, its key, its tables and two staff invitations. An empty database is migrated first."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--name", required=True, help="the operator's name")
        add("--manager", required=True, metavar="EMAIL", help="the manager to invite")
        add("--compliance", required=True, metavar="EMAIL", help="the compliance officer to invite")
        add("--slug", default="", help="a short name for commands; by default from the name")
        add("--time-zone", default="UTC", metavar="ZONE", help="such as Europe/Rome; days in reports follow it")
        add("--jurisdiction", default="generic", help=f"one of {', '.join(Operator.Jurisdiction.values)}")
        add("--currencies", nargs="+", default=["EUR"], metavar="CODE", help="ISO 4217 codes; by default EUR")
        add("--wallet", default="transfer", help=f"one of {', '.join(Operator.Wallet.values)}")
        add("--wallet-url", default="", metavar="URL", help="where a seamless or Hub88 wallet is called")
        add("--hub88-public-key", metavar="FILE", help="the PEM file with which Hub88's calls are verified")
        add("--tables", nargs="*", default=list(PRESETS), metavar="PRESET", help=f"by default {' '.join(PRESETS)}")
        add(
            "--limits",
            nargs=3,
            action="append",
            metavar=("CODE", "LEAST", "GREATEST"),
            help="the bets in a currency, in major units; by default 100 to 50,000 minor units (EUR 1 500)",
        )

    def run(self, **options: Any) -> None:
        limits = _limits(options["limits"] or [])
        if not connection.introspection.table_names():
            call_command("migrate", verbosity=0)
        if migrations_pending():
            raise BadInput("The database is not ready: run the `migrate` command first.")
        tables = [preset.lower() for preset in _words(options["tables"])]
        operator, key, invitations, wallet_keys = set_up(
            **{name: options[name] for name in _DETAILS},
            currencies=_words(options["currencies"]),
            wallet_url=options["wallet_url"],
            hub88_public_key=read_text(options["hub88_public_key"]) if options["hub88_public_key"] else "",
            tables=tables,
            limits=limits,
            now=timezone.now(),
        )
        bets = (
            " to ".join(format_money(amount, currency) for amount in limits.get(currency, USUAL_LIMITS)[:2])
            for currency in operator.currencies
        )
        self.report(
            {
                "operator": operator.slug,
                "operator_key": key,
                "wallet": operator.wallet,
                **wallet_keys,
                "tables": tables,
                "invitations": [each._asdict() for each in invitations],
            },
            f"{operator.name} is set up, as {operator.slug}.",
            f"  Tables        {', '.join(tables) or 'none'}",
            f"  Bets          {', '.join(bets)}",
            f"  Operator key  {key}",
            *_wallet_lines(operator, wallet_keys),
            f"The key is not shown again. Each invitation is emailed too, and works once, within {LIFETIME.days} days:",
            *(f"  {each.email} ({each.role})  {each.url}" for each in invitations),
        )


def _wallet_lines(operator: Operator, keys: Json) -> list[str]:
    if "wallet_secret" in keys:
        return [f"  Wallet secret {keys['wallet_secret']}  (verifies calls to the wallet; not shown again)"]
    if "public_key" in keys:
        return [f"Give Hub88 the address {settings.PUBLIC_URL}/v1/hub88 and this public key:", keys["public_key"]]
    if operator.wallet != Operator.Wallet.TRANSFER:
        return ["  Wallet        no address yet: a manager gives it one under Wallet settings"]
    return []


def _words(arguments: list[str]) -> list[str]:
    return " ".join(arguments).replace(",", " ").split()


def _limits(stated: list[list[str]]) -> dict[str, Limits]:
    found = {}
    try:
        for code, least, greatest in stated:
            currency = parse_currency(code)
            found[currency] = Limits(parse_money(least, currency), parse_money(greatest, currency))
    except ValueError as error:
        raise BadInput(f"--limits: {error}") from None
    return found
