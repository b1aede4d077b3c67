"""An archive's CSV files. The server writes them from the events, and the verifier writes them again to compare."""

import json
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Mapping

from audit.verifier.accounts import Balance
from audit.verifier.chain import Event
from audit.verifier.files import Json
from core.csv_lines import csv_lines
from core.money import major_units
from games.event_kinds import TABLE_CREATED
from wallets.event_kinds import EXCLUSION_SET, MONEY, PLAYER_CREATED, read_transfer

COLUMNS = {
    "rounds.csv": (
        *("round", "table", "rule_version", "opened_at", "ended_at", "bet", "player", "seat", "status", "currency"),
        *("amount", "staked", "returned", "hands", "decisions", "dealer", "seed_shown"),
    ),
    "entries.csv": (
        *("time", "transfer", "kind", "player", "round", "bet"),
        *("account", "currency", "amount", "balance_after"),
    ),
    "limit_changes.csv": ("time", "kind", "stream", "subject", "by", "currency", "old", "new", "reason"),
    "names.csv": ("kind", "id", "name"),
    "balances.csv": ("player", "currency", "opening", "moved", "closing", "proved"),
    "exclusions.csv": ("time", "kind", "player", "by", "source", "until", "reason", "proved"),
}
_YES = {True: "yes", False: "no"}
_WHICH_LIMIT = ("kind", "period", "source", "player", "starts_at", "ends_at")


def entry_lines(event: Event) -> str:
    """Returns the lines of `entries.csv` for one transfer."""
    moved, kind, player = read_transfer(event), event.kind.removeprefix(MONEY), event.stream.removeprefix("player/")
    about, currency = (event.time, moved.transfer, kind, player, event.subject, moved.bet), moved.currency
    balance = major_units(moved.balance_after, currency)
    entries = ((account, currency, major_units(amount, currency)) for account, amount in sorted(moved.entries.items()))
    return "".join(csv_lines((*about, *entry, balance) for entry in entries))


class Sheets:
    def __init__(self, outputs: Mapping[str, Callable[[bytes], object]]) -> None:
        self._outputs = outputs
        for name, write in outputs.items():
            write(BOM_UTF8)
            self._add(name, COLUMNS[name])

    def add_round(self, summary: Json) -> None:
        """Adds a line for each bet whose player is named."""
        for bet in (bet for bet in summary["bets"] if bet["player"]):
            cells = summary | bet
            cells |= {name: major_units(bet[name], bet["currency"]) for name in ("amount", "staked", "returned")}
            cells |= {
                "hands": " | ".join(" ".join(hand) for hand in bet["hands"]),
                "decisions": ", ".join(f"{each['action']} ({each['by']})" for each in bet["decisions"]),
                "dealer": " ".join(card or "??" for card in summary["dealer"]),
                "seed_shown": _YES[summary["complete"]],
            }
            self._add("rounds.csv", (cells[name] for name in COLUMNS["rounds.csv"]))

    def add_event(self, event: Event) -> None:
        if event.kind.startswith(MONEY):
            self.add_entries(entry_lines(event))
        elif event.kind == PLAYER_CREATED:
            name = PLAYER_CREATED.read(event).player_id
            self._add("names.csv", ("player", event.stream.removeprefix("player/"), name))
        elif event.kind == TABLE_CREATED:
            self._add("names.csv", ("table", event.subject, TABLE_CREATED.read(event).slug))
        else:  # The sheet holds the fields of any change of rules or limits as they were stored.
            body = event.body
            new = body.get("new") or {name: body[name] for name in body.keys() - {"old", "reason", "currency"}}
            new = new | {name: body[name] for name in _WHICH_LIMIT if body.get(name)}
            values = (json.dumps(each, sort_keys=True) if each else "" for each in (body.get("old"), new))
            about = (event.time, event.kind, event.stream, event.subject, event.actor, body.get("currency"))
            self._add("limit_changes.csv", (*about, *values, body.get("reason")))

    def add_entries(self, lines: str) -> None:
        self._outputs["entries.csv"](lines.encode())

    def add_balance(self, stream: str, balance: Balance) -> None:
        amounts = (balance.opening, balance.moved, balance.closing)
        shown = (None if each is None else major_units(each, balance.currency) for each in amounts)
        self._add("balances.csv", (stream.removeprefix("player/"), balance.currency, *shown, _YES[balance.is_proved]))

    def add_exclusion(self, event: Event, reason: str | None, *, is_proved: bool) -> None:
        about = (event.time, event.kind, event.stream.removeprefix("player/"), event.actor)
        terms = EXCLUSION_SET.read(event)  # All exclusions have one body.
        self._add("exclusions.csv", (*about, terms.source, terms.until, reason or terms.reason, _YES[is_proved]))

    def _add(self, name: str, cells: Iterable[object]) -> None:
        self._outputs[name](next(csv_lines([cells])).encode())
