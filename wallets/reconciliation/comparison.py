"""What is missing from a statement, extra in it, or different."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from itertools import islice
from unicodedata import normalize
from uuid import UUID
from zoneinfo import ZoneInfo

from events.formats import Json, timestamp
from operators.models import Operator
from operators.refusals import Invalid
from wallets.models import Transfer
from wallets.money import format_money
from wallets.reconciliation.headings import plain
from wallets.reconciliation.matching import Booked, Namesakes, Undone, booked, find_matches, real_transfers
from wallets.reconciliation.statement import Line
from wallets.remote.models import Delivery

MOST_MISSING = 100_000

Kind = Transfer.Kind
CASHIER = {Kind.DEPOSIT.value, Kind.WITHDRAWAL.value}
PLAY = {Kind.STAKE.value, Kind.PAYOUT.value, Kind.REFUND.value, Kind.ADJUSTMENT.value}

# The kinds that a statement's word may stand for. Any other word is not compared.
_MEANINGS: dict[str, set[str]] = {
    word: kinds
    for words, kinds in {
        "deposit deposito iemaksa": {Kind.DEPOSIT.value},
        "withdrawal withdraw prelievo": {Kind.WITHDRAWAL.value},
        "stake bet wager puntata likme": {Kind.STAKE.value},
        "payout win vincita laimests refund rimborso adjustment": PLAY - {Kind.STAKE.value},
        "debit": {Kind.STAKE.value, Kind.ADJUSTMENT.value, *CASHIER},
        "credit": {*PLAY, *CASHIER} - {Kind.STAKE.value},
        "rollback": {Kind.REFUND.value},
    }.items()
    for word in words.split()
}


def compare(
    operator: Operator, lines: list[Line], *, since: datetime | None, until: datetime | None, zone: ZoneInfo
) -> Json:
    """With no bounds, the period is the whole days of the transfers that the lines name."""
    comparison = _Comparison(operator, lines)
    pairs = comparison.pairs
    times = [transfer.time for _, transfer in pairs]
    if not times and not (since and until):
        fault = f"No line names a transfer of {operator.name}. Check the operator and the id column, or give both days."
        raise Invalid({"file": fault})
    since = since or datetime.combine(min(times).astimezone(zone).date(), time(), zone)
    until = until or datetime.combine(max(times).astimezone(zone).date() + timedelta(days=1), time(), zone)
    if until <= since:
        raise Invalid({"file": "Its transfers all lie outside the period. Check the days."})

    # A transfer wallet's statement has deposits and withdrawals, and only some have play too.
    named = {transfer.kind for _, transfer in pairs}
    kinds = CASHIER | PLAY if operator.wallet != Operator.Wallet.TRANSFER or named & PLAY else CASHIER
    missing, different = comparison.missing(since, until, kinds), comparison.different()
    return {
        "ok": not (missing or comparison.extra or different),
        "operator": operator.slug,
        "from": timestamp(since),
        "to": timestamp(until),
        "kinds": [kind for kind in Kind.values if kind in kinds],
        "lines": len(lines),
        "agreed": len(lines) - len(comparison.extra) - len(different),
        "missing": missing,
        "extra": comparison.extra,
        "different": different,
    }


class _Comparison:
    def __init__(self, operator: Operator, lines: list[Line]) -> None:
        self.operator, self.matches = operator, find_matches(operator, lines)
        self.pairs: list[tuple[Line, Booked]] = []
        self.extra: list[Json] = []
        self._taken: dict[UUID, Line] = {}
        self._namesakes = {id: Namesakes(found) for id, found in self.matches.booked.items() if found[1:]}
        undone: dict[Undone, list[Line]] = defaultdict(list)
        for line in lines:
            if (id := self._id(line)) in self.matches.booked:
                self._pair(line, self.matches.booked[id])
            elif id in self.matches.undone:
                undone[self.matches.undone[id]].append(line)
            else:
                self._add_extra(line, "The ledger has no such transfer." if id else "The line has no id.")
        self._is_signed = any(line.value < 0 for line in lines)
        for debit, halves in undone.items():
            if not self._cancel_out(debit, halves):
                for line in halves:
                    self._add_extra(line, "This debit was rolled back, so its lines should cancel out.", debit.currency)

    def different(self) -> list[Json]:
        # Signs may be the player's or the operator's: most lines say which. With no minus at all, they say nothing.
        signs = Counter(
            line.value * transfer.change > 0 for line, transfer in self.pairs if line.value * transfer.change
        )
        side = (1 if signs[True] >= signs[False] else -1) * any(line.value < 0 for line, _ in self.pairs)
        return [
            _finding(self._id(line), line, transfer, transfer.currency, " ".join(faults))
            for line, transfer in self.pairs
            if (faults := list(_faults(line, transfer, side)))
        ]

    def missing(self, since: datetime, until: datetime, kinds: set[str]) -> list[Json]:
        """The payout of a lost stake moves nothing, so a statement may leave it out."""
        in_period = real_transfers(self.operator).filter(created_at__gte=since, created_at__lt=until, kind__in=kinds)
        unnamed = (each for each in booked(in_period.exclude(amount=0)) if each.id not in self._taken)
        if len(absent := list(islice(unnamed, MOST_MISSING + 1))) > MOST_MISSING:
            raise Invalid({"file": f"It lacks over {MOST_MISSING:,} of the period's transfers. Check the days."})
        waiting = Delivery.objects.filter(operator=self.operator, state=Delivery.State.PENDING)
        undelivered = set(waiting.values_list("id", flat=True))
        return [
            _finding(
                each.reference or str(each.id),
                None,
                each,
                each.currency,
                "The wallet has not taken this credit yet." if each.id in undelivered else "",
            )
            for each in absent
        ]

    def _id(self, line: Line) -> str:
        return line.ids.get(self.matches.heading, "")

    def _pair(self, line: Line, candidates: list[Booked]) -> None:
        namesakes = self._namesakes.get(self._id(line))
        likeliest = namesakes.likeliest(line, taken=self._taken) if namesakes else candidates
        if free := [each for each in likeliest if each.id not in self._taken]:
            transfer = min(free, key=lambda each: len(list(_faults(line, each, 0)))) if free[1:] else free[0]
            self._taken[transfer.id] = line
            self.pairs.append((line, transfer))
        else:
            self._add_extra(line, f"It repeats {self._taken[candidates[0].id].place}.", candidates[0].currency)

    def _cancel_out(self, debit: Undone, lines: list[Line]) -> bool:
        """Both halves for one amount, or else a rollback of nothing, where the wallet never took the debit."""
        if len(halves := [line for line in lines if line.value]) != 2:
            return not halves
        first, second = halves
        if self._is_signed:
            are_opposite = first.value * second.value < 0
        else:  # alike in id and kind, they are one debit taken twice
            are_opposite = (self._id(first), first.kind) != (self._id(second), second.kind)
        amounts = {
            (currency, line.amount_in(currency)) for line in halves if (currency := line.currency or debit.currency)
        }
        return are_opposite and len(amounts) == 1

    def _add_extra(self, line: Line, note: str, currency: str = "") -> None:
        self.extra.append(_finding(self._id(line), line, None, currency or self.operator.currencies[0], note))


def _faults(line: Line, transfer: Booked, side: int) -> Iterator[str]:
    currency = line.currency or transfer.currency
    amount, expected = line.amount_in(currency), abs(transfer.change)
    if (amount, currency) != (expected, transfer.currency):
        yield f"The amount is {format_money(amount, currency)}, not {format_money(expected, transfer.currency)}."
        if abs(line.value) == expected and not line.in_minor_units and currency == transfer.currency:
            yield "Are the amounts in minor units?"
    if line.value * transfer.change * side < 0:
        yield "The money goes the other way."
    if transfer.kind not in _MEANINGS.get(plain(line.kind), {transfer.kind}):
        yield f"The kind is {line.kind}, not {transfer.kind}."
    player = normalize("NFC", transfer.player.strip())
    # A spreadsheet takes 007 for the number 7.
    if line.player and normalize("NFC", line.player) not in (player, player.lstrip("0")):
        yield f"The player is {line.player}, not {transfer.player}."


def _finding(id: str, line: Line | None, transfer: Booked | None, currency: str, note: str) -> Json:
    statement = line and {
        "place": line.place,
        "player_id": line.player or None,
        "kind": line.kind or None,
        "currency": line.currency or currency,
        "amount": line.amount_in(line.currency or currency),
    }
    ledger = transfer and {
        "transfer": str(transfer.id),
        "player_id": transfer.player,
        "kind": transfer.kind,
        "currency": transfer.currency,
        "amount": abs(transfer.change),
        "created_at": timestamp(transfer.time),
    }
    return {"id": id, "statement": statement, "ledger": ledger, "note": note}
