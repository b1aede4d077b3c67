"""Finding a statement's columns by the names that finance staff give them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from unicodedata import normalize

from core.currencies import DECIMALS
from wallets.reconciliation.sheets import Row
from wallets.reconciliation.signs import currency_of
from wallets.reconciliation.words import key, keys, plain, spellings

# For each column, its names from the likeliest on.
NAMES = {
    "id": "cutcard id, provider transaction id, supplier transaction id, external transaction id, transaction id, "
    "transaction uuid, transfer id, txn id, tx id, trans id, transaction, transfer, external id, id transazione, "
    "darījuma id, transaction reference, reference, ref, riferimento, atsauce, idempotency key, id, uuid",
    "amount": "amount, transaction amount, change, value, importo, summa, betrag, sum",
    "debit": "debit, debits, debit amount, money out, paid out, dare, debets, soll",
    "credit": "credit, credits, credit amount, money in, paid in, avere, kredīts, haben",
    "direction": "d/c, c/d, dr/cr, cr/dr, debit/credit, credit/debit, debit or credit, debit credit indicator, "
    "credit debit indicator, cdt dbt ind, direction, in/out, sign, dare/avere, d/a, segno, debets/kredīts, d/k, "
    "soll/haben, s/h",
    "currency": "currency, currency code, ccy, curr, valūta, währung",
    "kind": "kind, transaction type, txn type, tx type, type, operation, action, tipo, darījuma veids, veids, "
    "tips, typ",
    "status": "status, transaction status, payment status, txn status, state, result, stato, esito, statuss",
    "player": "player id, player, user id, supplier user, user, customer id, giocatore, spēlētājs, spieler",
}
NO_COLUMN = "none"  # a heading that a user states, where a column with a usual name holds something else
_RANKS = {role: keys(names) for role, names in NAMES.items()}
_AMOUNTS = {*_RANKS["amount"], *_RANKS["debit"], *_RANKS["credit"]}
_MINOR_UNITS = re.compile(r"\b(?:in )?(?:cents?|minor(?: units?)?)\b", re.IGNORECASE)
_SEPARATORS = re.compile(r"[\s()\[\],/_:*-]+|(?<=[a-z])(?=[A-Z]{3}$|[€£$])")


@dataclass
class Columns:
    """Where each column is. Several may look like ids: the comparison takes the one that the ledger knows."""

    width: int
    ids: dict[str, int] = field(default_factory=dict)  # by heading
    places: dict[str, int] = field(default_factory=dict)  # by role
    repeated: str = ""  # a heading that stands twice, so that nobody can say which is meant
    sign: str = ""  # of the currency, as in "Amount (EUR)"
    in_minor_units: bool = False


def find_columns(row: Row, stated: Mapping[str, str]) -> Columns | None:
    """None unless this row names an id and an amount. `stated` gives headings by role, in place of the usual ones."""
    columns, split = Columns(len(row)), [_split(str(cell)) for cell in row]
    for role, ranks in _RANKS.items():
        if role in stated:
            wanted = set(map(key, spellings(stated[role])))
            found = [place for place, cell in enumerate(row) if key(str(cell)) in wanted]
        else:
            found = [place for name in ranks for place, each in enumerate(split) if each[0] == name]
        if len(found) > 1 and plain(row[found[0]]) == plain(row[found[1]]):
            columns.repeated = str(row[found[0]])
        if role == "id":
            columns.ids = {plain(row[place]): place for place in found}
        elif found:
            columns.places[role] = found[0]
        elif stated.get(role, NO_COLUMN) != NO_COLUMN:
            return None
    if "amount" in columns.places and not stated.keys() & {"debit", "credit"}:
        amount = columns.places["amount"]
        columns.places = {role: place for role, place in columns.places.items() if role not in ("debit", "credit")}
    elif columns.places.keys() >= {"debit", "credit"}:
        amount = columns.places["debit"]
        columns.places.pop("amount", None)
    else:
        return None
    _, columns.sign, columns.in_minor_units = split[amount]
    return columns if columns.ids else None


def _split(heading: str) -> tuple[str, str, bool]:
    """A heading's name, and the currency and unit that it may add."""
    heading, says_minor = _MINOR_UNITS.subn("", normalize("NFKC", heading).replace("_", " "))
    *words, last = _SEPARATORS.sub(" ", heading).split() or [""]
    name = key("".join(words[:-1] if words[-1:] == ["in"] and key("".join(words)) not in _AMOUNTS else words))
    # Many a short word is some currency's sign, so one in plain letters counts only in brackets.
    may_be_sign = name in _AMOUNTS and (not (last.isascii() and last.isalpha()) or f"({last})" in heading)
    if words and (last.upper() in DECIMALS or (may_be_sign and currency_of(last))):
        return name, last, bool(says_minor)
    return key(heading), "", bool(says_minor)
