"""Shoes and bytes from the real shuffle, and from two broken ones that show the battery can fail."""

import hashlib
import json
import secrets
import struct
from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice
from typing import Protocol

from games.engine.cards import DECK, Card
from games.engine.shoe import Seeds
from games.engine.shuffle import SEED_BYTES, random_words, shuffled

FACES = {card: place for place, card in enumerate(DECK)}  # each card's place in a new deck
_WORDS_PER_SEED = 8 * len(DECK)  # what the largest shoe takes


class Shuffle(Protocol):
    def __call__(self, *, decks: int, server_seed: bytes, client_seed: str) -> Iterable[Card]: ...


def swapping_with_any_position(*, decks: int, server_seed: bytes, client_seed: str) -> list[Card]:
    """A broken shuffle: its n to the power n ways to swap cannot fall evenly on n! orders."""
    return _swap(decks, random_words(server_seed, client_seed), lambda word, position, size: word % size)


def with_modulo_bias(*, decks: int, server_seed: bytes, client_seed: str) -> list[Card]:
    """A broken shuffle: it takes the remainder of one random byte, or of nine bits for a larger shoe."""
    values = 256 if decks * len(DECK) <= 256 else 512
    words = random_words(server_seed, client_seed)
    return _swap(decks, words, lambda word, position, size: position + word % values % (size - position))


SHUFFLES: dict[str, Shuffle] = {
    "real": shuffled,
    "any-position": swapping_with_any_position,
    "modulo-bias": with_modulo_bias,
}

SHOE_FORMS: dict[str, Callable[[Seeds, list[Card]], str]] = {
    "cards": lambda used, cards: " ".join(cards),
    "numbers": lambda used, cards: " ".join(str(FACES[card]) for card in cards),
    "jsonl": lambda used, cards: json.dumps(
        {"server_seed": used.server.hex(), "client_seed": used.client, "cards": cards}
    ),
}


def seeds(run_seed: int | None) -> Iterator[Seeds]:
    """Yields server seeds from the operating system, as at a table, or from `run_seed` for a repeatable run."""
    for number in count():
        if run_seed is None:
            yield Seeds(secrets.token_bytes(SEED_BYTES), str(number))
        else:
            yield Seeds(hashlib.sha256(f"cutcard/sample/v1/{run_seed}/{number}".encode()).digest(), str(number))


def shoes(*, decks: int, run_seed: int | None, shuffle: Shuffle = shuffled) -> Iterator[tuple[Seeds, list[Card]]]:
    """Yields shuffled shoes with their seeds, without end."""
    for each in seeds(run_seed):
        yield each, list(shuffle(decks=decks, server_seed=each.server, client_seed=each.client))


def shoe_lines(*, decks: int, count: int, run_seed: int | None, form: str) -> Iterator[bytes]:
    """Yields a line for each shoe, in one of `SHOE_FORMS`."""
    for used, cards in islice(shoes(decks=decks, run_seed=run_seed), count):
        yield f"{SHOE_FORMS[form](used, cards)}\n".encode()


def random_bytes(*, size: int, run_seed: int | None) -> Iterator[bytes]:
    """Yields `size` bytes of the stream that the shuffle reads, with a new seed after each shoe's worth."""
    piece = struct.Struct(f">{_WORDS_PER_SEED}I")
    for start, each in zip(range(0, size, piece.size), seeds(run_seed), strict=False):
        yield piece.pack(*islice(random_words(each.server, each.client), _WORDS_PER_SEED))[: size - start]


def _swap(decks: int, words: Iterator[int], pick: Callable[[int, int, int], int]) -> list[Card]:
    cards = list(DECK) * decks
    for position, word in zip(range(len(cards)), words, strict=False):
        other = pick(word, position, len(cards))
        cards[position], cards[other] = cards[other], cards[position]
    return cards
