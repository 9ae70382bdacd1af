"""Looking up a name once, so that the connection goes to the addresses that the guard has checked."""

import asyncio
from typing import Any

from ada_url import idna_to_ascii
from scrapy.resolver import CachingHostnameResolver
from twisted.internet.interfaces import IResolutionReceiver
from zope.interface import implementer

_TIMEOUT = 20


class Resolver(CachingHostnameResolver):
    def resolveHostName(self, receiver: Any, name: str, *more: Any, **options: Any) -> Any:  # type: ignore[override]  # noqa: N802
        """Twisted asks for an international name in Unicode, which Python would encode by an old standard."""
        ascii_name = name if name.isascii() else idna_to_ascii(name).decode()
        return super().resolveHostName(receiver, ascii_name, *more, **options)


async def addresses_of(hostname: str) -> list[str]:
    """Both IPv4 and IPv6. There are none if the name is unknown."""
    from twisted.internet import reactor  # importing it earlier would install the wrong one

    receiver = _Receiver()
    try:
        reactor.nameResolver.resolveHostName(receiver, hostname)
        async with asyncio.timeout(_TIMEOUT):
            await receiver.done.wait()
    except (TimeoutError, UnicodeError):
        return []
    return receiver.addresses


@implementer(IResolutionReceiver)
class _Receiver:
    def __init__(self) -> None:
        self.addresses: list[str] = []
        self.done = asyncio.Event()

    def resolutionBegan(self, resolutionInProgress: Any) -> None:  # noqa: N802, N803
        pass

    def addressResolved(self, address: Any) -> None:  # noqa: N802
        self.addresses.append(address.host)

    def resolutionComplete(self) -> None:  # noqa: N802
        self.done.set()
