"""Dealing chosen cards. The server has no switch for it, so the tests do what only a thief of both the database and
the seed key could: read the pending seed, and try client seeds until one gives the cards."""

from itertools import count

from games.engine.cards import DECK, value_of
from games.engine.shuffle import join_client_seeds, random_words, shuffled
from games.models import Session
from games.seeds import decrypt_seed
from games.tables.config import config_of


def client_seed_for(session_id, values, *, sent_before=()):
    """A client seed with which the table's next shoe starts with these values.

    `values` has a word for each card, listing what it may be: `T 9 56 .` is any ten-value card, a nine, a five or a
    six, then any card. Each exact value makes the search 13 times longer, so keep to four or so.
    """
    session = Session.objects.get(pk=session_id)
    server_seed = decrypt_seed(session.instance.next_encrypted_seed)
    decks, wanted = config_of(session.table).book.rules.decks, values.split()

    def deals_them(attempt):
        shoe = shuffled(decks=decks, server_seed=server_seed, client_seed=join_client_seeds([*sent_before, attempt]))
        return all(word == "." or value_of(card) in word for word, card in zip(wanted, shoe, strict=False))

    return next(filter(deals_them, _likely(server_seed, decks, wanted, sent_before)))


def _likely(server_seed, decks, wanted, sent_before):
    """A quick sieve for the first eight cards, which takes no account of swaps and of rejected words."""
    size = decks * len(DECK)
    fits = [[word == "." or value_of(card) in word for card in DECK * decks][at:] for at, word in enumerate(wanted[:8])]
    before = join_client_seeds([*sent_before, "x"])[:-1]
    for attempt in map(str, count()):
        words = random_words(server_seed, before + attempt)
        for at, fit in enumerate(fits):
            if not fit[next(words) % (size - at)]:
                break
        else:
            yield attempt
