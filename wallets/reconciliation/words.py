"""The words that statements use for types, statuses, directions and totals."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from typing import TypeVar

from core.errors import Invalid
from wallets.models import Transfer
from wallets.reconciliation.sheets import spellings

Meaning = TypeVar("Meaning")
Kind = Transfer.Kind

CASHIER = frozenset([Kind.DEPOSIT.value, Kind.WITHDRAWAL.value])
ALL_TYPES = frozenset(Kind.values)
PLAY = ALL_TYPES - CASHIER
DEBIT, CREDIT = "debit", "credit"
# A failed line never moved money, a reversed one moved it back, and a cancelled one may have done either.
COMPLETED, FAILED, CANCELLED, REVERSED = "completed", "failed", "cancelled", "reversed"
MEANINGS = (*Kind.values, "any", COMPLETED, FAILED, DEBIT, CREDIT)  # that a user may give to a word


def plain(text: object) -> str:
    """Returns the text as lower-case words without accents."""
    letters = "".join(each for each in unicodedata.normalize("NFKD", str(text)) if not unicodedata.combining(each))
    return " ".join(re.findall(r"[^\W_]+", letters.casefold()))


@lru_cache(maxsize=1024)
def key(text: str) -> str:
    """Returns the form in which words are compared: without case, accents, spaces or punctuation."""
    return plain(text).replace(" ", "") or text


def keys(words: str) -> list[str]:
    """Returns the key of each spelling of each word in a list with commas, in the list's order."""
    return list(dict.fromkeys(key(each) for word in words.split(", ") for each in spellings(word)))


def _vocabulary(meanings: Mapping[str, Meaning]) -> dict[str, Meaning]:
    return {each: meaning for words, meaning in meanings.items() for each in keys(words)}


_TYPES = _vocabulary(
    {
        "deposit, top up, transfer in, deposito, versamento, iemaksa, einzahlung": frozenset([Kind.DEPOSIT.value]),
        "withdrawal, withdraw, cash out, transfer out, prelievo, izmaksa, auszahlung": frozenset(
            [Kind.WITHDRAWAL.value]
        ),
        "stake, bet, wager, puntata, likme, einsatz": frozenset([Kind.STAKE.value]),
        "payout, win, vincita, laimests, gewinn, refund, rimborso, atmaksa, adjustment": PLAY - {Kind.STAKE.value},
        "rollback": frozenset([Kind.REFUND.value]),
        "chargeback, reversal, storno, rücklastschrift": frozenset(),
    }
)
_TYPES_BY_DIRECTION = {
    DEBIT: CASHIER | {Kind.STAKE.value, Kind.ADJUSTMENT.value},
    CREDIT: CASHIER | PLAY - {Kind.STAKE.value},
}
# These add nothing to a type, as in "Card deposit" or "BET_PLACED".
_NEUTRAL = {"any", "bank", "card", "casino", "game", "manual", "placed", "player", "transaction", "wallet"}
_DIRECTIONS = _vocabulary(
    {
        "debit, d, dr, db, dbit, out, -, dare, debets, soll, s": DEBIT,
        "credit, c, cr, crdt, in, +, avere, a, kredīts, k, haben, h": CREDIT,
    }
)
_STATUSES = _vocabulary(
    {
        "completed, complete, ok, rs ok, success, successful, succeeded, settled, approved, accepted, confirmed, "
        "processed, done, paid, posted, booked, cleared, captured, win, won, lose, lost, push, completato, completata, "
        "eseguito, eseguita, izpildīts, pabeigts, veiksmīgs, gebucht, erfolgreich, abgeschlossen": COMPLETED,
        "failed, failure, fail, error, declined, denied, rejected, refused, expired, fallito, fallita, rifiutato, "
        "rifiutata, noraidīts, neveiksmīgs, fehlgeschlagen, abgelehnt": FAILED,
        "cancelled, canceled, void, voided, annullato, annullata, atcelts, storniert": CANCELLED,
        "reversed, rolled back, refunded, returned, charged back, chargeback, stornato, stornata": REVERSED,
    }
)
_PLACEHOLDERS = {"", *keys("-, --, –, —, n/a, none, null, nil")}
_TOTALS = set(
    keys(
        "total, totals, grand total, subtotal, subtotals, daily total, net total, sum, turnover, totale, kopā, "
        "kopsumma, apgrozījums, debeta apgrozījums, kredīta apgrozījums, summe, zwischensumme, gesamt, razem, "
        "brought forward, carried forward"
    )
)
_BALANCE = re.compile(r"bal|(?!re)\w*(balance|saldo|kontostand|bestand)|atlikums|solde|likutis")
_MOVEMENT = re.compile(r"adjust|correct|korrekt|korekc|rettific|transfer|top ?up|write ?off|\b(fee|interest|bonus)")


@lru_cache(maxsize=1024)
def types_meant(text: str) -> frozenset[str] | None:
    """Returns the types of transfer that a statement's word may stand for, or None if the word is not known."""
    if not (word := "".join(each for each in plain(text).split() if each not in _NEUTRAL)):
        return ALL_TYPES
    return _TYPES.get(word, _TYPES_BY_DIRECTION.get(direction_meant(word)))


def direction_meant(text: str) -> str:
    """Returns DEBIT, CREDIT, or nothing if the word is not known."""
    return _DIRECTIONS.get(key(text), "")


def status_meant(texts: Iterable[str]) -> str:
    """Returns the gravest of a line's statuses. One that is not known, such as Pending, is returned as nothing."""
    meant = {_STATUSES.get(key(text), "") for text in texts if not is_placeholder(text)}
    return next((status for status in (REVERSED, CANCELLED, FAILED, "") if status in meant), COMPLETED)


def is_known(role: str, text: str) -> bool:
    """Whether a word shows that its column holds statuses, or types. "Debit card" and the like are no types."""
    if role == "status":
        return key(text) in _STATUSES
    return types_meant(text) not in (None, ALL_TYPES) and "card" not in plain(text)


def is_placeholder(text: str) -> bool:
    return key(text) in _PLACEHOLDERS


def is_summary(labels: Collection[str]) -> bool:
    """Whether these cells label a total or a balance. "Balance transfer" and the like are money that moved."""
    split = [[key(word) for word in re.split(r"[\s:,_]+", label.strip())] for label in labels]
    if any("".join(words[:count]) in _TOTALS for words in split for count in (1, 2, 3)):
        return True
    words = [word for each in split for word in each]
    has_moved = _MOVEMENT.search(" ".join(words)) or any(word in _TYPES for word in words)
    return any(map(_BALANCE.fullmatch, words)) and not has_moved


def parse_meanings(pairs: Iterable[str]) -> dict[str, str]:
    """Reads what a user says of a statement's own words, each as `Ricarica=deposit`."""
    meanings: dict[str, str] = {}
    for pair in filter(str.strip, pairs):
        word, _, meaning = (part.strip() for part in pair.rpartition("="))
        if not word or meaning.lower() not in MEANINGS:
            raise Invalid({"words": f"Write {pair.strip()!r} as WORD=MEANING, with one of {', '.join(MEANINGS)}."})
        meanings |= dict.fromkeys(map(key, spellings(word)), meaning.lower())
    return meanings
