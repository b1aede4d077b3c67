from datetime import date, datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from django.core.management.base import CommandParser
from django.utils import timezone
from rich.table import Table

from core.commands import ACTOR, CutcardCommand, read_bytes
from core.formats import Json
from core.money import format_money
from operators.command_options import operator_named
from wallets.models import Transfer
from wallets.reconciliation.findings import CATEGORIES
from wallets.reconciliation.headings import NAMES, NO_COLUMN
from wallets.reconciliation.reconciling import Result, reconcile
from wallets.reconciliation.statement import Hints
from wallets.reconciliation.words import MEANINGS

MAX_PRINTED = 100  # findings of each category; --json has them all


class Command(CutcardCommand):
    help = "Compare an operator's statement (CSV or XLSX) for a period with the ledger, and list what does not agree."

    def add_arguments(self, parser: CommandParser) -> None:
        day: Json = {"metavar": "YYYY-MM-DD", "type": date.fromisoformat, "required": True}
        parser.add_argument("file", metavar="FILE", help="- reads standard input")
        parser.add_argument("--operator", metavar="SLUG", help="else the one whose transfers the statement names")
        parser.add_argument("--from", **day, help="the statement's first day")
        parser.add_argument("--to", **day, help="its last day, which is included")
        parser.add_argument(
            "--type", action="append", choices=Transfer.Kind.values, help="compare only this type; may be repeated"
        )
        parser.add_argument("--utc", action="store_true", help="the days are in UTC, not the operator's zone")
        parser.add_argument("--minor-units", action="store_true", help="1250 means 12.50")
        parser.add_argument("--decimal-mark", choices=".,", default="", metavar=".|,", help="for amounts like 1.000")
        parser.add_argument("--encoding", default="", metavar="NAME", help="of a CSV file, such as windows-1257")
        parser.add_argument("--operator-side", action="store_true", help="a deposit is a debit, or negative")
        parser.add_argument(
            "--word",
            action="append",
            metavar="WORD=MEANING",
            help=f"what a type, status or direction means: {', '.join(MEANINGS)}; may be repeated",
        )
        for role in NAMES:
            parser.add_argument(f"--{role}-column", metavar="HEADING", help=f"an unusual heading, or {NO_COLUMN}")

    def run(self, *, file: str, operator: str | None, **options: Any) -> None:
        with self.progress("Comparing", None):
            result = reconcile(
                content=read_bytes(file),
                file_name=Path(file).name,
                operator=operator_named(operator) if operator else None,
                first_day=options["from"],
                last_day=options["to"],
                time_zone="UTC" if options["utc"] else "",
                types=options["type"] or (),
                hints=Hints.of(options, options["word"] or ()),
                actor=ACTOR,
                now=timezone.now(),
            )
        self.report(result.whole, *_for_people(result))


def _for_people(result: Result) -> list[object]:
    kept, zone = result.kept, ZoneInfo(result.kept.operator.time_zone)
    period = f"{kept.since.astimezone(zone):%Y-%m-%d %H:%M} up to {kept.until.astimezone(zone):%Y-%m-%d %H:%M %Z}"
    parts: list[object] = [f"{kept.operator.name}, {period}: {', '.join(kept.kinds)}"]
    if unread := result.whole["unread_columns"]:
        parts.append(f"Columns not read: {_printable(', '.join(unread))}")
    for name, label in CATEGORIES.items():
        if findings := result.whole[name]:
            grid = Table(box=None, pad_edge=False)
            for heading in ("Where", "Id", "Player", "Type", "Amount", "Note"):
                grid.add_column(heading, overflow="fold", justify="right" if heading == "Amount" else "left")
            for finding in findings[:MAX_PRINTED]:
                grid.add_row(*map(_printable, _cells(finding, zone)))
            more = f" (the first {MAX_PRINTED}; --json lists all)" if len(findings) > MAX_PRINTED else ""
            parts += [f"\n{label.capitalize()}: {len(findings):,}{more}", grid]
    counts = [f"{getattr(kept, name):,} {label}" for name, label in CATEGORIES.items()]
    if kept.not_compared:
        counts.append(f"{kept.not_compared:,} of other types")
    return [*parts, f"\n{kept.agreed:,} of {kept.lines:,} lines reconciled: {', '.join(counts)}."]


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, text))


def _cells(finding: Json, zone: ZoneInfo) -> list[str]:
    line, side = finding["statement"], finding["statement"] or finding["ledger"]
    where = line["place"] if line else f"{datetime.fromisoformat(side['created_at']).astimezone(zone):%Y-%m-%d %H:%M}"
    amount = format_money(side["amount"], side["currency"]).replace("\xa0", " ")
    return [where, finding["id"], side["player_id"] or "", side["kind"] or "", amount, finding["note"]]
