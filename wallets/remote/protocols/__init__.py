"""The wire protocols of seamless wallets. No other code asks which of them an operator uses.

To add an aggregator, make a package in `games` whose `protocols.py` registers a `WalletProtocol`. See `games.hub88`.
"""

from operators.models import Operator
from operators.wallet_types import WALLET_TYPES
from wallets.remote.models import Wallet
from wallets.remote.protocols.base import Setting, WalletProtocol
from wallets.remote.protocols.native import Native

__all__ = ["Native", "Setting", "WalletProtocol", "all_protocols", "protocol_class", "protocol_of"]


def all_protocols() -> dict[str, type[WalletProtocol]]:
    return {name: each for name, each in WALLET_TYPES.items() if issubclass(each, WalletProtocol)}


def protocol_class(operator: Operator) -> type[WalletProtocol]:
    return all_protocols()[operator.wallet]


def protocol_of(wallet: Wallet) -> WalletProtocol:
    return protocol_class(wallet.operator)(wallet)
