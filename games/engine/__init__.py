"""The rules of blackjack and the committed shuffle. Nothing here knows a database, a clock or a balance."""

# Every round records its version, and is played and replayed by that one. A change that would give an old record
# another result needs a new version. `docs/rules.md` says how they differ.
ENGINE_VERSIONS = (1, 2)
ENGINE_VERSION = ENGINE_VERSIONS[-1]
