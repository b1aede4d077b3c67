"""Rounds in play, at private and shared tables alike.

Every change goes the way that a bet does:

1. `games.api.player.BetsView` reads the request, and `core.api.idempotency.run_once` replays it if its key is known.
2. `betting.place_bets` calls `locking.lock_table`, which opens a unit of work, locks the table and yields a `Play`.
3. It checks the bets, adds them to the `Play`, holds their stakes in the ledger, and deals. All of that is in memory.
4. As the block ends, `core.unit_of_work` sends the rows, events, money and stored response with the COMMIT.

For a seamless wallet, `wallets.remote.funding.run_funded` runs steps 2 to 4 twice, and debits the wallet in between.
"""
