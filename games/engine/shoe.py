"""The cards of one round: from a position in one shoe and, if that runs out, from the next."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from games.engine.cards import DECK, Card
from games.engine.shuffle import SHUFFLE_VERSION, shuffled


@dataclass(frozen=True, slots=True)
class Seeds:
    server: bytes = field(repr=False)
    client: str
    shuffle_version: int = SHUFFLE_VERSION


def shoe_of(seeds: Seeds, *, decks: int, left_out: Sequence[Card]) -> Iterator[Card]:
    server, client, version = seeds.server, seeds.client, seeds.shuffle_version
    return shuffled(decks=decks, server_seed=server, client_seed=client, left_out=left_out, version=version)


class Draw(Iterator[Card]):
    """Draws a round's cards. `next_seeds` is called only if the first shoe runs out.

    The second shoe holds every card that is not on the table, which is enough to end any round that the rules allow.
    """

    def __init__(
        self, *, decks: int, seeds: Seeds, position: int, next_seeds: Callable[[], Seeds], left_out: Sequence[Card] = ()
    ) -> None:
        self._decks = decks
        self._next_seeds = next_seeds
        self._cards: Iterator[Card] = islice(shoe_of(seeds, decks=decks, left_out=left_out), position, None)
        self._on_table: list[Card] = []
        # These three describe the shoe that is being drawn from.
        self.position = position
        self.left_out = list(left_out)
        self.ran_out = False

    @property
    def size(self) -> int:
        return self._decks * len(DECK) - len(self.left_out)

    def __next__(self) -> Card:
        if self.position >= self.size:
            self.position, self.left_out, self.ran_out = 0, list(self._on_table), True
            self._cards = shoe_of(self._next_seeds(), decks=self._decks, left_out=self.left_out)
        card = next(self._cards)
        self._on_table.append(card)
        self.position += 1
        return card
