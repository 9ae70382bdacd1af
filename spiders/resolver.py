"""Looking up a name through Scrapy's resolver, which keeps the answer for the connection."""

import asyncio
from typing import Any

from twisted.internet.interfaces import IResolutionReceiver
from zope.interface import implementer

_TIMEOUT = 20


async def addresses_of(hostname: str) -> list[str]:
    """Both IPv4 and IPv6. There are none if the name is unknown."""
    from twisted.internet import reactor  # importing it earlier would install the wrong one

    receiver = _Receiver()
    try:
        reactor.nameResolver.resolveHostName(receiver, hostname)  # type: ignore[attr-defined]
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
