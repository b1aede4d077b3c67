"""Says how a line differs from the transfer that it names."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from unicodedata import normalize

from core.money import format_money
from operators.models import Operator
from wallets.models import Transfer
from wallets.reconciliation.matching import Booked
from wallets.reconciliation.statement import Line
from wallets.reconciliation.words import COMPLETED

_CORRECTIONS = (Transfer.Kind.REFUND, Transfer.Kind.ADJUSTMENT)
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


class Directions:
    """Checks signs, which may be the player's or the operator's. With no minus, debit or credit, they say nothing."""

    def __init__(self, pairs: Sequence[tuple[Line, Booked]], *, operator_side: bool) -> None:
        self._is_signed = any(line.value < 0 and not line.is_directed for line, _ in pairs)
        told = [(line, each) for line, each in pairs if self._has_direction(line) and line.value * each.change]
        opposed = [each.change > 0 for line, each in told if line.value * each.change < 0]
        self._are_most_opposed = 2 * len(opposed) > len(told)
        # Lines that all go one way cannot show the operator's side, since they may all be reversals.
        self._side = -1 if operator_side or (self._are_most_opposed and len(set(opposed)) == 2) else 1

    def mismatches(self, line: Line, transfer: Booked) -> Iterator[str]:
        if line.is_reversal and transfer.kind not in _CORRECTIONS:
            yield "Its sign makes it a reversal."
        elif self.opposes(line, transfer.change):
            yield "The money goes the other way."
            if self._are_most_opposed and self._side == 1:
                yield "Is the statement written from the operator's side?"

    def opposes(self, line: Line, change: int) -> bool:
        """Whether the line's money goes against this change to the player's balance."""
        return self._has_direction(line) and line.value * change * self._side < 0

    def _has_direction(self, line: Line) -> bool:
        return line.is_directed or self._is_signed or line.value < 0


class Players:
    """Compares players' ids. A spreadsheet turns 007 into 7, which matches unless another id is that number too."""

    def __init__(self, operator: Operator) -> None:
        self._operator = operator

    def are_same(self, written: str, player_id: str) -> bool:
        written, player_id = normalize("NFC", written), normalize("NFC", player_id.strip())
        if _UUID.fullmatch(player_id):
            return written.lower() == player_id.lower()
        return written == player_id or (written == player_id.lstrip("0") and self._numbers[written] == 1)

    @cached_property
    def _numbers(self) -> Counter[str]:
        ids = self._operator.players.filter(external_id__regex="^[0-9]+$").values_list("external_id", flat=True)
        return Counter(each.lstrip("0") for each in ids)


def mismatches(line: Line, transfer: Booked, players: Players) -> Iterator[str]:
    """Compares all but the direction, which only the whole statement shows."""
    currency = line.currency_or(transfer.currency)
    amount, expected = line.amount_in(currency), abs(transfer.change)
    if (amount, currency) != (expected, transfer.currency):
        yield f"The amount is {format_money(amount, currency)}, not {format_money(expected, transfer.currency)}."
        if abs(line.value) == expected and not line.in_minor_units and currency == transfer.currency:
            yield "Are the amounts in minor units?"
    if line.is_inconsistent:
        yield "Its columns disagree about the amount or its direction."
    yield from word_mismatches(line, transfer)
    if line.player and not players.are_same(line.player, transfer.player):
        yield f"The player is {line.player}, not {transfer.player}."


def word_mismatches(line: Line, transfer: Booked) -> Iterator[str]:
    """Compares the type and the status."""
    if line.types is None:
        yield f"The type is {line.kind}, which is not known to mean {transfer.kind}."
    elif transfer.kind not in line.types:
        yield f"The type is {line.kind}, not {transfer.kind}."
    if not line.outcome:
        yield f"The status is {line.status}, which is not known to mean completed."
    elif line.outcome != COMPLETED:
        yield f"The status is {line.status}, but the ledger booked it."
