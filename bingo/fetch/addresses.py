"""The guard against addresses that are not on the public internet."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.error import DNSLookupError

from bingo.fetch.errors import FetchError, HostUnavailableError
from bingo.model.frontier_entry import UrlState

_NAT64 = ip_network("64:ff9b::/96")


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return address.is_global and not (address.is_multicast or address.is_reserved)


async def refuse_private(hostname: str) -> None:
    """Scrapy's resolver keeps its answer, so the connection goes to the address that was checked."""
    from twisted.internet import reactor  # importing it earlier would install the wrong one

    try:
        address = ip_address(hostname)
    except ValueError:
        try:
            answer = reactor.resolve(hostname)  # type: ignore[arg-type]
            address = ip_address(await maybe_deferred_to_future(answer))
        except (DNSLookupError, TimeoutError, UnicodeError) as error:
            raise HostUnavailableError("its host name is unknown") from error
    if not is_public(address):
        reason = f"{address} is a private address; set crawl.allow_private_addresses = true to reach it"
        raise FetchError(reason, UrlState.REFUSED)
