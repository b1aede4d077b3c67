"""Works out the entries, balances and exclusions of a version 2 archive, for the verifier and the server alike."""

from contextlib import ExitStack

import rfc8785

from audit.verifier.accounts import Account, Period
from audit.verifier.chain import Event, parse_event
from audit.verifier.differences import Check, Difference
from audit.verifier.files import Json
from audit.verifier.sheets import Sheets, entry_lines
from audit.verifier.sorting import Sorter
from wallets.event_kinds import EXCLUSION, MONEY, REASON_GIVEN

WITHHELD = "withheld"


def withheld_event(entry: Json) -> Event:
    """Parses the server's statement of an event that it withholds. Nothing proves that statement."""
    return parse_event(rfc8785.dumps(entry[WITHHELD] | {"salt": "", "previous": ""}))


class Books:
    """Takes the events of `events.jsonl`, and then those of `players.jsonl`. The files are whole after `close`."""

    def __init__(self, sheets: Sheets, selection: Json, created_at: str, stack: ExitStack) -> None:
        self.period = Period(selection["from"], selection["to"])
        self.has_accounts = bool(selection["player"] or not selection["table"])
        self.with_withheld = self.seamless = self.unproved = 0  # counts of accounts, and of balances
        self.account: Account | None = None  # the one being read, or the last
        self.sheets, self._created_at, self._entries = sheets, created_at, Sorter(stack)
        self._reasons: dict[tuple[str, str, str, str], str] = {}  # by the stream, kind, time and actor of their events

    def is_entered(self, event: Event) -> bool:
        """Whether this is a transfer of the period."""
        return event.kind.startswith(MONEY) and self.period.holds(event.time)

    def add_event(self, event: Event) -> None:
        if event.kind == REASON_GIVEN:
            given = REASON_GIVEN.read(event)
            self._reasons[f"player/{event.subject}", given.event, event.time, event.actor] = given.reason
        elif not event.kind.startswith(MONEY):
            self.sheets.add_event(event)
        elif self.has_accounts or not event.subject or not self.is_entered(event):
            raise Difference(Check.CONTENTS, event, "this transfer is not one of those selected")
        else:
            self._enter(event)

    def add_player_event(self, event: Event, *, is_withheld: bool) -> None:
        if not self.account or event.stream != self.account.stream:
            is_in_order = not self.account or event.stream > self.account.stream
            if not (self.has_accounts and event.stream.startswith("player/") and is_in_order):
                raise Difference(Check.CONTENTS, event, "its stream is repeated, out of order, or not selected")
            self._close_account()
            self.account = Account(event.stream, self.period, self._created_at)
        self.account.add(event, is_withheld=is_withheld)
        if self.is_entered(event):
            self._enter(event)
        elif event.kind.startswith(EXCLUSION) and not self.period.is_after(event.time):
            given = self._reasons.get((event.stream, event.kind, event.time, event.actor))
            self.sheets.add_exclusion(event, given, is_proved=not is_withheld)

    def close(self) -> None:
        self._close_account()
        for *_, lines in self._entries:
            self.sheets.add_entries(lines)

    def _enter(self, event: Event) -> None:
        self._entries.add(event.time, event.stream, event.number, entry_lines(event))

    def _close_account(self) -> None:
        if account := self.account:
            self.with_withheld += account.has_withheld
            for balance in account.balances():
                self.sheets.add_balance(account.stream, balance)
                self.seamless += balance.closing is None
                self.unproved += balance.closing is not None and not balance.is_proved
