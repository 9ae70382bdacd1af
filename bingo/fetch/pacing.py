"""One request to a host at a time, with a rest between them."""

import asyncio
import time
from collections.abc import Callable
from weakref import WeakValueDictionary

_GLANCE_SECONDS = 0.25


class Pacer:
    """The rest runs from the end of an answer, so a server never sees a shorter one."""

    def __init__(self, is_over: Callable[[], bool]) -> None:
        """Once the run `is_over`, nobody waits for a rest to end, and nobody may use the turn."""
        self._is_over = is_over
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._held: dict[str, asyncio.Lock] = {}
        self._rests_until: dict[str, float] = {}

    async def enter(self, host: str) -> None:
        turn = self._turns.setdefault(host, asyncio.Lock())
        await turn.acquire()
        self._held[host] = turn
        try:
            while (wait := self._rests_until.get(host, 0) - time.time()) > 0 and not self._is_over():
                await asyncio.sleep(min(wait, _GLANCE_SECONDS))
        except asyncio.CancelledError:
            self.leave(host, 0)
            raise

    def leave(self, host: str, rest: float) -> None:
        self.let_rest(host, time.time() + rest)
        self._held.pop(host).release()

    def let_rest(self, host: str, until: float) -> None:
        self._rests_until[host] = max(until, self._rests_until.get(host, 0))

    def awaited(self) -> list[str]:
        """The hosts with a request under way, or waiting for its turn."""
        return list(self._turns)

    def resting(self) -> dict[str, float]:
        """When each resting host may be asked again, in seconds since the epoch."""
        now = time.time()
        self._rests_until = {host: until for host, until in self._rests_until.items() if until > now}
        return self._rests_until

    def rests(self) -> dict[str, float]:
        """The same as a copy, which another thread may ask for."""
        now = time.time()
        return {host: until for host, until in self._rests_until.copy().items() if until > now}
