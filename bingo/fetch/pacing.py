"""One request to a host at a time, with a delay between them."""

import asyncio
import time
from collections.abc import Callable
from weakref import WeakValueDictionary

_POLL_SECONDS = 0.25


class Pacer:
    """The delay runs from the end of a reply, so a server never sees a shorter one."""

    def __init__(self, is_over: Callable[[], bool]) -> None:
        """Once the run `is_over`, no delay is waited for, since no request can leave anyway."""
        self._is_over = is_over
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._held: dict[str, asyncio.Lock] = {}
        self._waits_until: dict[str, float] = {}

    async def enter(self, host: str) -> None:
        turn = self._turns.setdefault(host, asyncio.Lock())
        await turn.acquire()
        self._held[host] = turn
        try:
            while (wait := self._waits_until.get(host, 0) - time.time()) > 0 and not self._is_over():
                await asyncio.sleep(min(wait, _POLL_SECONDS))
        except asyncio.CancelledError:
            self.leave(host, 0)
            raise

    def leave(self, host: str, delay: float) -> None:
        self.wait_until(host, time.time() + delay)
        self._held.pop(host).release()

    def wait_until(self, host: str, until: float) -> None:
        self._waits_until[host] = max(until, self._waits_until.get(host, 0))

    def busy_hosts(self) -> list[str]:
        """The hosts with a request under way, or waiting for its turn."""
        return list(self._turns)

    def forget_past(self) -> None:
        self._waits_until = self.waits()

    def waits(self) -> dict[str, float]:
        """When each waiting host may be asked again, in seconds since the epoch. Any thread may call this."""
        now = time.time()
        return {host: until for host, until in self._waits_until.copy().items() if until > now}
