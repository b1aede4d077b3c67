"""Finding what the ledger knows under a statement's ids."""

from collections import defaultdict, deque
from collections.abc import Collection, Container, Iterator
from datetime import datetime
from itertools import islice, product
from typing import Any, NamedTuple
from unicodedata import normalize
from uuid import UUID

from django.db.models import Q, QuerySet

from operators.models import Operator
from wallets.models import Player, Transfer
from wallets.money import major_units
from wallets.reconciliation.statement import Line
from wallets.remote.models import Delivery

IDS_AT_ONCE = 400  # within SQLite's limit on the parameters of one statement
MOST_COMPARED = 10  # transfers, with one line


class Booked(NamedTuple):
    """A transfer, as far as a statement can agree with it."""

    id: UUID
    reference: str
    kind: str
    currency: str
    change: int
    player: str
    time: datetime


class Undone(NamedTuple):
    """A seamless debit that was rolled back. The ledger has neither half; a statement may have both."""

    debit: UUID
    rollback: UUID
    currency: str


class Matches(NamedTuple):
    heading: str  # of the column that holds the ids
    booked: dict[str, list[Booked]]  # a reference is the operator's own, and need not be unique
    undone: dict[str, Undone]


class Namesakes:
    """Transfers with one reference, such as a bonus to thousands of players. No line is compared with them all."""

    def __init__(self, transfers: list[Booked]) -> None:
        self._alike: dict[tuple[object, object], deque[Booked]] = defaultdict(deque)
        for each in transfers:
            amounts = (True, abs(each.change)), (False, major_units(abs(each.change), each.currency)), None
            for key in product((_player_key(each.player), None), amounts):
                self._alike[key].append(each)

    def likeliest(self, line: Line, *, taken: Container[UUID]) -> list[Booked]:
        """A few with the line's player and amount, or else with one of those, or else any. The first is not taken."""
        for key in product((_player_key(line.player), None), ((line.in_minor_units, abs(line.value)), None)):
            alike = self._alike.get(key, deque())
            while alike and alike[0].id in taken:
                alike.popleft()
            if alike:
                return list(islice(alike, MOST_COMPARED))
        return []


def real_transfers(operator: Operator) -> QuerySet[Transfer]:
    return Transfer.objects.filter(operator=operator).exclude(player__wallet=Player.Wallet.FUN)


def booked(transfers: QuerySet[Transfer]) -> Iterator[Booked]:
    columns = ("id", "reference", "kind", "currency", "amount", "player__external_id", "created_at")
    return map(Booked._make, transfers.order_by("created_at", "event_id").values_list(*columns).iterator())


def find_matches(operator: Operator, lines: Collection[Line]) -> Matches:
    """By the column of which the ledger knows the most ids."""
    headings = dict.fromkeys(heading for line in lines for heading in line.ids)
    tried = (_by_column(operator, heading, {line.ids.get(heading, "") for line in lines}) for heading in headings)
    return max(tried, key=lambda each: len(each.booked) + len(each.undone), default=Matches("", {}, {}))


def operators_that_know(lines: Collection[Line]) -> list[Operator]:
    """Judged by the statement's first ids."""
    texts = list(dict.fromkeys(text for line in lines for text in line.ids.values() if text))[:IDS_AT_ONCE]
    transfers = Transfer.objects.filter(_named(texts, _uuids(texts)))
    return list(Operator.objects.filter(pk__in=transfers.values("operator_id")))


def _by_column(operator: Operator, heading: str, ids: set[str]) -> Matches:
    matches, waiting = Matches(heading, defaultdict(list), {}), sorted(ids - {""})
    for start in range(0, len(waiting), IDS_AT_ONCE):
        texts = waiting[start : start + IDS_AT_ONCE]
        uuids, references = _uuids(texts), set(texts)
        for transfer in booked(real_transfers(operator).filter(_named(texts, uuids))):
            for text in {*uuids.get(transfer.id, ()), *({transfer.reference} & references)}:
                matches.booked[text].append(transfer)
        if unknown := [id for id, spellings in uuids.items() if spellings[0] not in matches.booked]:
            rollbacks = Delivery.objects.filter(operator=operator, kind=Delivery.Kind.ROLLBACK)
            rows: Any = rollbacks.filter(Q(pk__in=unknown) | Q(debit_id__in=unknown))
            for undone in map(Undone._make, rows.values_list("debit_id", "id", "currency")):
                for text in (*uuids.get(undone.debit, ()), *uuids.get(undone.rollback, ())):
                    matches.undone[text] = undone
    return matches


def _player_key(player_id: str) -> str:
    return normalize("NFC", player_id.strip()).lstrip("0")  # a spreadsheet takes 007 for the number 7


def _named(texts: list[str], uuids: Collection[UUID]) -> Q:
    # The second condition on the reference lets the database use its partial index.
    return Q(pk__in=list(uuids)) | (Q(reference__in=texts) & ~Q(reference=""))


def _uuids(texts: list[str]) -> dict[UUID, list[str]]:
    """With the ways in which the statement spells each: in capitals, in braces, without hyphens."""
    found = defaultdict(list)
    for text in texts:
        try:
            found[UUID(text)].append(text)
        except ValueError:
            continue
    return dict(found)
