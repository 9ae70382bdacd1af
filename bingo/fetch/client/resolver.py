"""Looking up host names."""

import asyncio
import socket
import time
from collections import OrderedDict
from concurrent.futures import ThreadPoolExecutor

_THREADS = 32
_TIMEOUT = 20
_KEPT_NAMES = 10_000
_KEPT_SECONDS = 600


class Resolver:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(_THREADS, "resolver")
        self._known: OrderedDict[str, tuple[float, list[str]]] = OrderedDict()

    async def addresses(self, hostname: str) -> list[str]:
        """Both IPv4 and IPv6. There are none if the name is unknown."""
        until, found = self._known.get(hostname, (0, []))
        if until < time.monotonic() and (found := await self._look_up(hostname)):
            self._known[hostname] = time.monotonic() + _KEPT_SECONDS, found
            if len(self._known) > _KEPT_NAMES:
                self._known.popitem(last=False)
        return found

    async def _look_up(self, hostname: str) -> list[str]:
        asking = self._threads.submit(socket.getaddrinfo, hostname, None, type=socket.SOCK_STREAM)
        try:
            infos = await asyncio.wait_for(asyncio.wrap_future(asking), _TIMEOUT)
        except (OSError, UnicodeError):
            return []
        return list(dict.fromkeys(str(address[0]) for *_, address in infos))
