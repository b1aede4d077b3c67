"""The committed shuffle, version 1. `docs/fairness.md` specifies it, byte for byte."""

import hashlib
import hmac
import struct
from collections.abc import Iterable, Iterator
from itertools import count

from core.events.versions import require_version
from games.engine.cards import DECK, Card

# Every shoe records its version, and is dealt and replayed by that one.
SHUFFLE_VERSIONS = (1,)
SHUFFLE_VERSION = SHUFFLE_VERSIONS[-1]
SEED_BYTES = 32
_WORD_RANGE = 2**32
_BLOCK = struct.Struct(">8I")


def commit(server_seed: bytes) -> str:
    return hashlib.sha256(b"cutcard/commit/v1\0" + server_seed).hexdigest()


def join_client_seeds(texts: Iterable[str]) -> str:
    """Returns a shoe's client seed, made from the seeds sent with a round's bets, in their order."""
    return "\n".join(text for text in texts if text)


def random_words(server_seed: bytes, client_seed: str) -> Iterator[int]:
    prefix = b"cutcard/shuffle/v1\0" + hashlib.sha256(client_seed.encode()).digest()
    keyed = hmac.new(server_seed, prefix, "sha256")
    for block in count():
        mac = keyed.copy()
        mac.update(block.to_bytes(8, "big"))
        yield from _BLOCK.unpack(mac.digest())


def shuffled(
    *, decks: int, server_seed: bytes, client_seed: str, left_out: Iterable[Card] = (), version: int = SHUFFLE_VERSION
) -> Iterator[Card]:
    """Yields the shoe in dealing order. Each card costs one step, so a round pays only for what it draws."""
    require_version("shuffle", version, SHUFFLE_VERSIONS)
    cards = list(DECK) * decks
    for card in left_out:
        if card not in cards:
            raise ValueError(f"the shoe has no further {card} to leave out")
        cards.remove(card)
    words = random_words(server_seed, client_seed)
    for position in range(len(cards) - 1):
        choices = len(cards) - position
        unbiased = _WORD_RANGE - _WORD_RANGE % choices
        while (word := next(words)) >= unbiased:
            pass
        other = position + word % choices
        cards[position], cards[other] = cards[other], cards[position]
        yield cards[position]
    yield from cards[-1:]
