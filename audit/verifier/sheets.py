"""An archive's CSV files. The server writes them from the events, and the verifier writes them again to compare."""

import csv
import io
import json
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Mapping

from audit.verifier.chain import Event
from audit.verifier.files import Json
from wallets.money import major_units

COLUMNS = {
    "rounds.csv": (
        *("round", "table", "rule_version", "opened_at", "ended_at", "bet", "player", "seat", "status", "currency"),
        *("amount", "staked", "returned", "hands", "decisions", "dealer", "seed_shown"),
    ),
    "entries.csv": (
        "time",
        "transfer",
        "kind",
        "player",
        "round",
        "bet",
        "account",
        "currency",
        "amount",
        "balance_after",
    ),
    "limit_changes.csv": ("time", "kind", "stream", "subject", "by", "currency", "old", "new", "reason"),
    "names.csv": ("kind", "id", "name"),
}
_WHICH_LIMIT = ("kind", "period", "source", "player", "starts_at", "ends_at")
_FORMULA_STARTS = tuple("=+-@＝＋－＠'")


def line(cells: Iterable[object]) -> bytes:
    """A spreadsheet would run text that starts like a formula, so such text gets an apostrophe."""
    text = io.StringIO()
    csv.writer(text).writerow(
        f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell for cell in cells
    )
    return text.getvalue().encode()


class Sheets:
    def __init__(self, outputs: Mapping[str, Callable[[bytes], object]]) -> None:
        self._write = outputs
        for name, columns in COLUMNS.items():
            outputs[name](BOM_UTF8 + line(columns))

    def add_round(self, summary: Json, events: Iterable[Event]) -> None:
        """A line for each bet whose player is named."""
        for bet in (bet for bet in summary["bets"] if bet["player"]):
            cells = summary | bet
            cells |= {name: major_units(bet[name], bet["currency"]) for name in ("amount", "staked", "returned")}
            cells |= {
                "hands": " | ".join(" ".join(hand) for hand in bet["hands"]),
                "decisions": ", ".join(f"{each['action']} ({each['by']})" for each in bet["decisions"]),
                "dealer": " ".join(card or "??" for card in summary["dealer"]),
                "seed_shown": "yes" if summary["complete"] else "no",
            }
            self._write["rounds.csv"](line(cells[name] for name in COLUMNS["rounds.csv"]))
        for event in events:
            if event.kind.startswith("money."):
                self.add_event(event)

    def add_event(self, event: Event) -> None:
        body = event.body
        if event.kind.startswith("money."):
            self._add_entries(event)
        elif event.kind == "player.created":
            self._write["names.csv"](line(("player", event.stream.removeprefix("player/"), body["player_id"])))
        elif event.kind == "table.created":
            self._write["names.csv"](line(("table", event.subject, body["slug"])))
        else:
            new = body.get("new") or {name: body[name] for name in body.keys() - {"old", "reason", "currency"}}
            new = new | {name: body[name] for name in _WHICH_LIMIT if body.get(name)}
            values = (json.dumps(each, sort_keys=True) if each else "" for each in (body.get("old"), new))
            about = (event.time, event.kind, event.stream, event.subject, event.actor, body.get("currency"))
            self._write["limit_changes.csv"](line((*about, *values, body.get("reason"))))

    def _add_entries(self, event: Event) -> None:
        body, kind, player = event.body, event.kind.removeprefix("money."), event.stream.removeprefix("player/")
        about = (event.time, body["transfer"], kind, player, event.subject, body.get("bet"))
        for account, amount in sorted(body["entries"].items()):
            amounts = (major_units(each, body["currency"]) for each in (amount, body["balance_after"]))
            self._write["entries.csv"](line((*about, account, body["currency"], *amounts)))
