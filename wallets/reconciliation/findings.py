"""The findings of a reconciliation: their sorts, how they are kept, and the rows of their file."""

import gzip
import json
from collections.abc import Iterator, Mapping
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple
from zoneinfo import ZoneInfo

from core.formats import Json
from core.money import major_units
from wallets.reconciliation.models import Reconciliation

MAX_SHOWN = 1000  # findings of each sort


class Sort(NamedTuple):
    label: str
    title: str


SORTS = {
    "missing": Sort("missing", "Missing from the statement"),
    "extra": Sort("not in ledger", "Not in the ledger"),
    "different": Sort("mismatched", "Mismatched"),
    "outside": Sort("outside the period", "Booked outside the period"),
}


def stored(found: Mapping[str, list[Json]]) -> Json:
    """The fields of a Reconciliation that hold these findings."""
    whole = gzip.compress(json.dumps({sort: found[sort] for sort in SORTS}).encode())
    return {"findings": {sort: found[sort][:MAX_SHOWN] for sort in SORTS}, "all_findings": whole}


def headings(run: Reconciliation) -> list[str]:
    sides = [
        f"{name} ({side})" for side in ("statement", "ledger") for name in ("Player", "Type", "Currency", "Amount")
    ]
    return ["Finding", "Id", "In the file", "Transfer", f"Booked ({run.operator.time_zone})", *sides, "Note"]


def rows(run: Reconciliation) -> Iterator[list[str | Decimal | datetime | None]]:
    found = json.loads(gzip.decompress(run.all_findings)) if run.all_findings else run.findings
    zone = ZoneInfo(run.operator.time_zone)
    for name, sort in SORTS.items():
        for finding in found.get(name, ()):
            line, transfer = finding["statement"], finding["ledger"]
            booked_at = transfer and datetime.fromisoformat(transfer["created_at"]).astimezone(zone)
            yield [
                *(sort.label.capitalize(), finding["id"], line and line["place"], transfer and transfer["transfer"]),
                booked_at and booked_at.replace(tzinfo=None, microsecond=0),
                *(*_side(line), *_side(transfer), finding["note"]),
            ]


def _side(side: Json | None) -> list[str | Decimal | None]:
    if not side:
        return [None] * 4
    return [side["player_id"], side["kind"], side["currency"], major_units(side["amount"], side["currency"])]
