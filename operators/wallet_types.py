"""The types of wallet that an operator can have. Each seamless one is a `wallets.remote.protocols.WalletProtocol`."""

from typing import ClassVar, TypeVar


class WalletType:
    name: ClassVar[str]  # stored in `Operator.wallet`, so at most 16 characters, and never changed
    aggregator: ClassVar[str] = ""  # the aggregator's name, for people to read
    allows_any_frame: ClassVar[bool] = False  # any site may frame the game until the operator lists its origins


WALLET_TYPES: dict[str, type[WalletType]] = {}
Registered = TypeVar("Registered", bound=type[WalletType])


def register(wallet_type: Registered) -> Registered:
    WALLET_TYPES[wallet_type.name] = wallet_type
    return wallet_type


@register
class TransferWallet(WalletType):
    name = "transfer"


def wallet_choices() -> list[tuple[str, str]]:
    """Migrations refer to this function and not to its result, so a new type needs no migration."""
    return [
        (name, f"Seamless, through {each.aggregator}" if each.aggregator else name.capitalize())
        for name, each in WALLET_TYPES.items()
    ]
