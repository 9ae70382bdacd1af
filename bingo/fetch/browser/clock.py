"""The time of a page's scripts. Waiting for a host's turn or for its answer is not theirs."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager

MAX_SECONDS = 15  # to load a page, or to react to one action


class ScriptClock:
    def __init__(self, timeout: asyncio.Timeout) -> None:
        self.limit = MAX_SECONDS
        self.waits = 0  # requests under way
        self.answered_at = 0.0  # the `seconds` when the last one ended
        self._timeout: asyncio.Timeout | None = timeout
        self._used, self._since = 0.0, time.monotonic()
        self._reschedule()

    @property
    def seconds(self) -> float:
        return self._used + (0 if self.waits else time.monotonic() - self._since)

    def restart(self) -> None:
        self._used, self._since, self.answered_at = 0.0, time.monotonic(), 0.0
        self._reschedule()

    def stop(self) -> None:
        self._timeout = None

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._count(1)
        try:
            yield
        finally:
            self._count(-1)
            self.answered_at = self.seconds

    def _count(self, change: int) -> None:
        self._used, self._since = self.seconds, time.monotonic()
        self.waits += change
        self._reschedule()

    def _reschedule(self) -> None:
        if self._timeout and not self._timeout.expired():
            deadline = asyncio.get_running_loop().time() + self.limit - self._used
            self._timeout.reschedule(None if self.waits else deadline)
