"""Seamless wallets: the money stays with the operator, and the ledger mirrors each movement.

A stake is a `Debit`, stored before the wallet is called and then either applied or rolled back. What Cutcard owes the
wallet is a `Delivery`, stored with the change that causes it and sent until it is accepted. Debits change only under
their player's lock, and no lock is held during a call.
"""
