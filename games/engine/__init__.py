"""The rules of blackjack and the committed shuffle. Nothing here knows a database, a clock or a balance."""

# Every round records this number. A change that gives an old record another result needs a new one.
ENGINE_VERSION = 1
