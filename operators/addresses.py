"""Lists of IP addresses and networks."""

from collections.abc import Collection
from ipaddress import IPv4Network, IPv6Network, ip_network

from operators.refusals import Invalid

MOST_NETWORKS = 100


def parse_networks(texts: Collection[str]) -> list[str]:
    """Each as a network in CIDR form. One whose host bits are set is refused, since it may mean either."""
    if len(texts) > MOST_NETWORKS:
        raise Invalid({"addresses": f"List {MOST_NETWORKS} at most."})
    try:
        return list(dict.fromkeys(str(_network(text)) for text in texts))
    except ValueError as error:
        raise Invalid({"addresses": f"{str(error)[:200]}. Write 203.0.113.7 or 203.0.113.0/24."}) from None


def is_within(address_or_network: str, networks: Collection[str]) -> bool:
    try:
        inner = _network(address_or_network)
    except ValueError:
        return False
    return any(inner[0] in outer and inner[-1] in outer for outer in map(ip_network, networks))


def _network(text: str) -> IPv4Network | IPv6Network:
    network = ip_network(text.strip().partition("%")[0])
    # A socket that listens on both versions gives an IPv4 caller as ::ffff:203.0.113.7.
    if isinstance(network, IPv6Network) and (mapped := network.network_address.ipv4_mapped):
        return IPv4Network((mapped, network.prefixlen - 96))
    return network
