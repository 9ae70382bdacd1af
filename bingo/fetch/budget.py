"""The requests that a run may make, shared between links and portals."""

import asyncio
import math
from collections import Counter
from collections.abc import Callable

from bingo.model.http import RequestKind

_LEAD = 0.1  # of the limit: how far links or portals may get ahead of their share


class Budget:
    def __init__(self, limit: int) -> None:
        self.limit = limit  # of the whole run
        self.granted = limit  # to this worker so far
        self.workers = 1
        self.spent: Counter[RequestKind] = Counter()
        self.total = 0
        self.active: set[RequestKind] = set()  # the kinds that have work
        self.closed = self.paused = False
        self.stopped = asyncio.Event()
        self._pool = 0  # what the run has not granted yet, as last seen
        self._draw: Callable[[], tuple[int, int]] = lambda: (0, 0)
        self._revisits = 0  # requests for pages and queries that were asked before
        self._revisit_share = 1.0
        self._portal_share = 0.3

    @property
    def left(self) -> int:
        return 0 if self.closed else self.granted - self.total + self._pool

    @property
    def revisits_left(self) -> int:
        return math.ceil(self._revisit_share * self.limit / self.workers) - self._revisits

    @property
    def is_revisit_due(self) -> bool:
        return self._revisits < self._revisit_share * (self.total + 1)

    def spend(self, kind: RequestKind) -> bool:
        """Whether a request may leave. robots.txt costs nothing, but is not fetched once all is spent."""
        if self.left > 0 and self.total == self.granted:
            grant, self._pool = self._draw()
            self.granted += grant
        if self.left <= 0:
            return False
        if kind is not RequestKind.ROBOTS:
            self.spent[kind] += 1
            self.total += 1
        return True

    def is_ahead(self, kind: RequestKind) -> bool:
        """Whether one kind should wait, since the other has work and less than its share."""
        share = self._portal_share if kind is RequestKind.PORTALS else 1 - self._portal_share
        return bool(self.active - {kind}) and self.spent[kind] > share * self.total + _LEAD * self.limit

    def set_active(self, kind: RequestKind, has_work: bool) -> None:
        (self.active.add if has_work else self.active.discard)(kind)

    def set_portal_share(self, share: float) -> None:
        self._portal_share = share

    def set_revisit_share(self, share: float) -> None:
        self._revisit_share = share

    def count_revisit(self) -> None:
        self._revisits += 1

    def share(self, limit: int, draw: Callable[[], tuple[int, int]]) -> None:
        """Use a budget that workers share. `draw` returns a further grant, and what is then left."""
        self.limit, self.granted, self._draw = limit, 0, draw

    def sync(self, pool: int, workers: int) -> None:
        self._pool, self.workers = pool, workers

    def set_paused(self, paused: bool) -> None:
        self.paused = paused

    def close(self) -> None:
        """No further request leaves."""
        self.closed = True

    def stop(self) -> None:
        """Close, and do not wait for the work under way either."""
        self.close()
        self.stopped.set()
