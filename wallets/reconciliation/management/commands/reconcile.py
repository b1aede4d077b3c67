import sys
from datetime import date, datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from django.core.management.base import CommandParser
from django.utils import timezone
from rich.table import Table

from events.formats import Json
from operators.command import ACTOR, BadInput, CutcardCommand
from operators.command_options import operator_named
from wallets.money import format_money
from wallets.reconciliation.headings import NAMES
from wallets.reconciliation.reconciling import SORTS, Result, reconcile
from wallets.reconciliation.statement import Hints

MOST_PRINTED = 100  # findings of each sort; --json has them all


class Command(CutcardCommand):
    help = (
        "Compare an operator's statement (CSV or XLSX) with the ledger, and list what is missing, extra or different."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        day: Json = {"metavar": "YYYY-MM-DD", "type": date.fromisoformat}
        parser.add_argument("file", metavar="FILE", help="- reads standard input")
        parser.add_argument("--operator", metavar="SLUG", help="else the one whose transfers the statement names")
        parser.add_argument("--from", **day, help="the first day; else that of the first transfer that it names")
        parser.add_argument("--to", **day, help="the last day, which is included; else that of the last")
        parser.add_argument(
            "--utc", action="store_true", help="the statement's days are in UTC, not the operator's zone"
        )
        parser.add_argument("--minor-units", action="store_true", help="1250 means 12.50")
        parser.add_argument("--decimal-mark", choices=".,", default="", metavar=".|,", help="for amounts like 1.000")
        for role in NAMES:
            parser.add_argument(f"--{role}-column", metavar="HEADING", help="where its heading is an unusual one")

    def run(self, *, file: str, operator: str | None, **options: Any) -> None:
        try:
            content = sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
        except OSError as error:
            raise BadInput(f"{file}: {error.strerror}") from None
        columns = {role: heading for role in NAMES if (heading := options[f"{role}_column"])}
        with self.progress("Comparing", None):
            result = reconcile(
                content=content,
                file_name=Path(file).name,
                operator=operator_named(operator) if operator else None,
                first_day=options["from"],
                last_day=options["to"],
                time_zone="UTC" if options["utc"] else "",
                hints=Hints(columns, options["decimal_mark"], options["minor_units"]),
                actor=ACTOR,
                now=timezone.now(),
            )
        self.report(result.whole, *_for_people(result))


def _for_people(result: Result) -> list[object]:
    kept, zone = result.kept, ZoneInfo(result.kept.operator.time_zone)
    period = f"{kept.since.astimezone(zone):%Y-%m-%d %H:%M} up to {kept.until.astimezone(zone):%Y-%m-%d %H:%M %Z}"
    parts: list[object] = [f"{kept.operator.name}, {period}: {', '.join(kept.kinds)}"]
    for sort, title in SORTS.items():
        if findings := result.whole[sort]:
            grid = Table(box=None, pad_edge=False)
            for heading in ("Where", "Id", "Player", "Kind", "Amount", "Note"):
                grid.add_column(heading, overflow="fold", justify="right" if heading == "Amount" else "left")
            for finding in findings[:MOST_PRINTED]:
                grid.add_row(*("".join(filter(str.isprintable, cell)) for cell in _cells(finding, zone)))
            more = f" (the first {MOST_PRINTED}; --json lists all)" if len(findings) > MOST_PRINTED else ""
            parts += [f"\n{title}: {len(findings):,}{more}", grid]
    counts = f"{kept.missing:,} missing, {kept.extra:,} extra, {kept.different:,} different"
    return [*parts, f"\n{kept.agreed:,} of {kept.lines:,} lines agree: {counts}."]


def _cells(finding: Json, zone: ZoneInfo) -> list[str]:
    line, side = finding["statement"], finding["statement"] or finding["ledger"]
    where = line["place"] if line else f"{datetime.fromisoformat(side['created_at']).astimezone(zone):%Y-%m-%d %H:%M}"
    amount = format_money(side["amount"], side["currency"]).replace("\xa0", " ")
    return [where, finding["id"], side["player_id"] or "", side["kind"] or "", amount, finding["note"]]
