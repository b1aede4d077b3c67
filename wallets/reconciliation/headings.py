"""Finding a statement's columns by the names that finance staff give them."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field

from operators.currencies import DECIMALS
from wallets.reconciliation.sheets import Row

# For each column, its names from the likeliest on. Case, accents, spaces and punctuation do not count.
NAMES = {
    "id": "cutcard id, provider transaction id, supplier transaction id, external transaction id, transaction id, "
    "transaction uuid, transfer id, txn id, tx id, trans id, transaction, transfer, external id, id transazione, "
    "darijuma id, transaction reference, reference, ref, riferimento, atsauce, idempotency key, id, uuid",
    "amount": "amount, transaction amount, change, value, importo, summa, betrag, sum",
    "debit": "debit, debits, debit amount, money out, paid out, dare, debets, soll",
    "credit": "credit, credits, credit amount, money in, paid in, avere, kredits, haben",
    "currency": "currency, currency code, ccy, curr, valuta, wahrung",
    "kind": "kind, transaction type, type, operation, tipo, veids, typ",
    "player": "player id, player, user id, supplier user, user, customer id, giocatore, speletajs",
}
_RANKS = {role: names.replace(" ", "").split(",") for role, names in NAMES.items()}
_MINOR_UNITS = re.compile(r"\b(?:in )?(?:cents?|minor(?: units?)?)\b")
_SIGNS = {"€": "EUR", "£": "GBP"}


@dataclass
class Columns:
    """Where each column is. Several may look like ids: the comparison takes the one that the ledger knows."""

    width: int
    ids: dict[str, int] = field(default_factory=dict)  # by heading
    places: dict[str, int] = field(default_factory=dict)  # by role
    repeated: str = ""  # a heading that stands twice, so that nobody can say which is meant
    currency: str = ""  # as in "Amount (EUR)"
    in_minor_units: bool = False


def plain(text: object) -> str:
    """Lower-case words without accents."""
    letters = "".join(each for each in unicodedata.normalize("NFKD", str(text)) if not unicodedata.combining(each))
    return " ".join(re.findall(r"[^\W_]+", letters.casefold()))


def find_columns(row: Row, stated: Mapping[str, str]) -> Columns | None:
    """None unless this row names an id and an amount. `stated` gives headings by role, in place of the usual ones."""
    columns, split = Columns(len(row)), [_split(str(cell)) for cell in row]
    for role, ranks in _RANKS.items():
        if role in stated:
            found = [place for place, cell in enumerate(row) if cell and plain(cell) == plain(stated[role])]
        else:
            found = [place for name in ranks for place, each in enumerate(split) if each[0] == name]
        if len(found) > 1 and plain(row[found[0]]) == plain(row[found[1]]):
            columns.repeated = str(row[found[0]])
        if role == "id":
            columns.ids = {plain(row[place]): place for place in found}
        elif found:
            columns.places[role] = found[0]
        elif role in stated:
            return None
    if "amount" in columns.places and not stated.keys() & {"debit", "credit"}:
        amount = columns.places["amount"]
        columns.places = {role: place for role, place in columns.places.items() if role not in ("debit", "credit")}
    elif columns.places.keys() >= {"debit", "credit"}:
        amount = columns.places["debit"]
        columns.places.pop("amount", None)
    else:
        return None
    _, columns.currency, columns.in_minor_units = split[amount]
    return columns if columns.ids else None


def _split(heading: str) -> tuple[str, str, bool]:
    """A heading's name, and the currency and unit that it may add."""
    for sign, code in _SIGNS.items():
        heading = heading.replace(sign, f" {code} ")
    name, says_minor = _MINOR_UNITS.subn("", plain(heading))
    words, currency = name.split(), ""
    if len(words) > 1 and words[-1].upper() in DECIMALS:
        currency = words.pop().upper()
    return "".join(words[:-1] if words[-1:] == ["in"] and currency else words), currency, bool(says_minor)
