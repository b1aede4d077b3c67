"""The words that statements use for types, statuses, directions and totals."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TypeVar

from core.errors import Invalid
from wallets.models import Transfer

Meaning = TypeVar("Meaning")
Kind = Transfer.Kind

CASHIER = frozenset([Kind.DEPOSIT.value, Kind.WITHDRAWAL.value])
PLAY = frozenset(Kind.values) - CASHIER
COMPLETED, FAILED, DEBIT, CREDIT = "completed", "failed", "debit", "credit"
MEANINGS = (*Kind.values, "any", COMPLETED, FAILED, DEBIT, CREDIT)  # that a user may give to a word


def plain(text: object) -> str:
    """Lower-case words without accents."""
    letters = "".join(each for each in unicodedata.normalize("NFKD", str(text)) if not unicodedata.combining(each))
    return " ".join(re.findall(r"[^\W_]+", letters.casefold()))


@lru_cache(maxsize=1024)
def key(text: str) -> str:
    """Case, accents, spaces and punctuation do not count."""
    return plain(text).replace(" ", "") or text


def spellings(text: str) -> list[str]:
    """The text, and how it looks when a file in a neighbouring code page is read as Windows-1252."""
    pages = (page for page in ("cp1250", "cp1251", "cp1257") if text.encode(page, "ignore").decode(page) == text)
    return [text, *(text.encode(page).decode("cp1252", "replace") for page in pages)]


def keys(words: str) -> list[str]:
    """Of each spelling of each word in a list with commas, in the list's order."""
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
        "failed, failure, fail, error, declined, denied, rejected, refused, cancelled, canceled, expired, void, "
        "voided, reversed, rolled back, fallito, fallita, rifiutato, rifiutata, annullato, annullata, noraidīts, "
        "atcelts, neveiksmīgs, fehlgeschlagen, abgelehnt, storniert": FAILED,
    }
)
_BALANCES = set(keys("balance, atlikums, saldo, kontostand, solde, likutis"))
_SUMMARIES = set(
    keys(
        "total, totals, grand total, subtotal, subtotals, daily total, net total, sum, turnover, totale, kopā, "
        "kopsumma, apgrozījums, debeta apgrozījums, kredīta apgrozījums, summe, zwischensumme, gesamt, razem, "
        "opening balance, closing balance, starting balance, beginning balance, ending balance, start balance, "
        "end balance, previous balance, final balance, balance at, balance on, balance as, balance brought, "
        "balance carried, balance b/f, balance c/f, brought forward, carried forward, sākuma atlikums, "
        "beigu atlikums, atlikums perioda, atlikums uz, saldo iniziale, saldo finale, saldo al, anfangssaldo, "
        "endsaldo, anfangsbestand, endbestand, eröffnungssaldo, schlusssaldo, alter kontostand, neuer kontostand, "
        "saldo początkowe, saldo końcowe, saldo inicial, saldo final, solde initial, solde final, pradinis likutis, "
        "galutinis likutis, algsaldo, lõppsaldo, ingående saldo, utgående saldo"
    )
)


@lru_cache(maxsize=1024)
def types_meant(text: str) -> frozenset[str] | None:
    """The types of transfer that a statement's word may stand for, or None for a word that is not known."""
    if not (word := "".join(each for each in plain(text).split() if each not in _NEUTRAL)):
        return CASHIER | PLAY
    return _TYPES.get(word, _TYPES_BY_DIRECTION.get(direction_meant(word)))


def direction_meant(text: str) -> str:
    """DEBIT, CREDIT, or nothing for a word that is not known."""
    return _DIRECTIONS.get(key(text), "")


def status_meant(text: str) -> str:
    """COMPLETED, FAILED, or nothing for any other, such as a pending one."""
    return _STATUSES.get(key(text), "") if text else COMPLETED


def is_summary(label: str) -> bool:
    """Whether it labels a total, or an opening or closing balance."""
    words = re.split(r"[\s:,]+", label.strip())
    is_balance = key(words[0]) in _BALANCES and not any(word[:1].isalpha() for word in words[1:])
    return is_balance or any(key("".join(words[:count])) in _SUMMARIES for count in (1, 2, 3))


def parse_meanings(pairs: Iterable[str]) -> dict[str, str]:
    """Reads what a user says of a statement's own words, each as `Ricarica=deposit`."""
    meanings: dict[str, str] = {}
    for pair in filter(str.strip, pairs):
        word, _, meaning = (part.strip() for part in pair.rpartition("="))
        if not word or meaning.lower() not in MEANINGS:
            raise Invalid({"words": f"Write {pair.strip()!r} as WORD=MEANING, with one of {', '.join(MEANINGS)}."})
        meanings |= dict.fromkeys(map(key, spellings(word)), meaning.lower())
    return meanings
