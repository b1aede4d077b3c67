"""What is missing from a statement, not in the ledger, mismatched, or outside the period."""

from collections import defaultdict
from collections.abc import Collection
from itertools import islice
from uuid import UUID

from core.errors import Invalid
from core.formats import Json, timestamp
from operators.models import Operator
from wallets.models import Transfer
from wallets.reconciliation.matching import Booked, Namesakes, Period, Undone, booked, find_matches
from wallets.reconciliation.mismatches import Directions, Players, mismatches
from wallets.reconciliation.statement import Line
from wallets.reconciliation.words import CASHIER, FAILED, PLAY
from wallets.remote.models import Delivery

MAX_MISSING = 100_000


def compare(
    operator: Operator, lines: list[Line], period: Period, *, types: Collection[str], operator_side: bool
) -> Json:
    """Lines of other `types` are left out. With no types, every line is compared."""
    comparison = _Comparison(operator, lines, period, frozenset(types) or CASHIER | PLAY)
    comparison.judge_pairs(operator_side=operator_side)
    if not types:  # a transfer wallet's statement has deposits and withdrawals, and only some have play too
        has_play = any(transfer.kind in PLAY for _, transfer in comparison.pairs)
        types = CASHIER | PLAY if has_play or operator.wallet != Operator.Wallet.TRANSFER else CASHIER
    found = {"missing": comparison.missing(types)} | comparison.found
    return {
        "ok": not any(found.values()),
        "operator": operator.slug,
        "from": timestamp(period.since),
        "to": timestamp(period.until),
        "kinds": [kind for kind in Transfer.Kind.values if kind in types],
        "lines": len(lines),
        "agreed": len(lines) - comparison.left_out - sum(map(len, comparison.found.values())),
    } | found


class _Comparison:
    def __init__(self, operator: Operator, lines: list[Line], period: Period, types: frozenset[str]) -> None:
        self.operator, self.period, self.matches = operator, period, find_matches(operator, lines, period)
        self.pairs: list[tuple[Line, Booked]] = []
        self.found: dict[str, list[Json]] = {"extra": [], "different": [], "outside": []}
        self.left_out = 0
        self._types, self._players = types, Players(operator)
        self._taken: dict[UUID, Line] = {}
        self._namesakes = {id: Namesakes(found) for id, found in self.matches.booked.items() if found[1:]}
        self._is_signed = any(line.value < 0 and not line.is_directed for line in lines)
        undone: dict[Undone, list[Line]] = defaultdict(list)
        # A failed attempt comes last, so that a later one under the same id gets the transfer.
        for line in sorted(lines, key=lambda each: each.outcome == FAILED):
            if (id := self._id(line)) in self.matches.booked:
                self._pair(line, self.matches.booked[id])
            elif id in self.matches.undone:
                undone[self.matches.undone[id]].append(line)
            else:
                self._add_extra(line, self._why_unknown(id))
        for debit, halves in undone.items():
            self._judge_undone(debit, halves)

    def judge_pairs(self, *, operator_side: bool) -> None:
        directions = Directions(self.pairs, operator_side=operator_side)
        for line, transfer in self.pairs:
            notes = [*mismatches(line, transfer, self._players), *directions.mismatches(line, transfer)]
            if not (is_inside := self.period.holds(transfer.time)):
                side = "before" if transfer.time < self.period.since else "after"
                notes.insert(0, f"It was booked {side} the period.")
            if transfer.kind not in self._types and (not line.kind or self._is_left_out(line)):
                self.left_out += 1
            elif notes:
                finding = _finding(self._id(line), line, transfer, transfer.currency, " ".join(notes))
                self.found["different" if is_inside else "outside"].append(finding)

    def missing(self, types: Collection[str]) -> list[Json]:
        """The payout of a lost stake moves nothing, so a statement may leave it out."""
        in_period = self.period.transfers_of(self.operator).filter(kind__in=types)
        unnamed = (each for each in booked(in_period.exclude(amount=0)) if each.id not in self._taken)
        if len(absent := list(islice(unnamed, MAX_MISSING + 1))) > MAX_MISSING:
            raise Invalid({"file": f"It lacks over {MAX_MISSING:,} of the period's transfers. Check the days."})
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
        return found.text if (found := line.ids.get(self.matches.heading)) else ""

    def _is_left_out(self, line: Line) -> bool:
        """Whether its own word for its type is one of those that were not chosen."""
        return bool(line.types and self._types.isdisjoint(line.types))

    def _why_unknown(self, id: str) -> str:
        if typed := self.matches.zero_led.get(id):
            return f"The ledger has no such transfer, but has {typed[0]}. Has a spreadsheet dropped the zeros?"
        return "The ledger has no such transfer." if id else "The line has no id."

    def _pair(self, line: Line, candidates: list[Booked]) -> None:
        namesakes = self._namesakes.get(self._id(line))
        likeliest = namesakes.likeliest(line, taken=self._taken) if namesakes else candidates
        if not (free := [each for each in likeliest if each.id not in self._taken]):
            self._add_extra(line, f"It repeats {self._taken[candidates[0].id].place}.", candidates[0].currency)
            return
        transfer = min(free, key=lambda each: len(list(mismatches(line, each, self._players)))) if free[1:] else free[0]
        if line.outcome != FAILED or self.period.holds(transfer.time):
            self._taken[transfer.id] = line
            self.pairs.append((line, transfer))

    def _judge_undone(self, debit: Undone, lines: list[Line]) -> None:
        effective = [line for line in lines if line.outcome != FAILED]
        if Transfer.Kind.STAKE not in self._types:
            self.left_out += len(lines)
        elif not (self._cancel_out(debit, lines) or self._cancel_out(debit, effective)):
            for line in lines:
                self._add_extra(line, "This debit was rolled back, so its lines should cancel out.", debit.currency)
        elif not (self.period.holds(debit.debited_at) or self.period.holds(debit.rolled_back_at)):
            note = "This debit was made and rolled back in another period."
            self.found["outside"] += [_finding(self._id(line), line, None, debit.currency, note) for line in lines]

    def _cancel_out(self, debit: Undone, lines: list[Line]) -> bool:
        """Both halves for one amount, or else a rollback of nothing, where the wallet never took the debit."""
        if len(halves := [line for line in lines if line.value]) != 2:
            return not halves
        first, second = halves
        if self._is_signed or first.is_directed or second.is_directed:
            are_opposite = first.value * second.value < 0
        else:  # alike in id and kind, they are one debit taken twice
            are_opposite = (self._id(first), first.kind) != (self._id(second), second.kind)
        amounts = {(currency := line.currency_or(debit.currency), line.amount_in(currency)) for line in halves}
        return are_opposite and len(amounts) == 1

    def _add_extra(self, line: Line, note: str, currency: str = "") -> None:
        """A line that failed moved no money, so it is right that the ledger has none for it."""
        if self._is_left_out(line):
            self.left_out += 1
        elif line.outcome != FAILED:
            likeliest = currency or self.operator.currencies[0]
            self.found["extra"].append(_finding(self._id(line), line, None, likeliest, note))


def _finding(id: str, line: Line | None, transfer: Booked | None, currency: str, note: str) -> Json:
    statement = line and {
        "place": line.place,
        "player_id": line.player or None,
        "kind": line.kind or None,
        "currency": line.currency_or(currency),
        "amount": line.amount_in(line.currency_or(currency)),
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
