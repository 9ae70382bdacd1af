"""The requests that a run may make, shared between links and portals."""

import math
from collections import Counter
from collections.abc import Callable
from enum import StrEnum

_LEAD = 0.1  # of the limit: how far a lane may get ahead of its share


class RequestKind(StrEnum):
    LINKS = "links"
    PORTALS = "portals"


class Budget:
    def __init__(self, limit: int) -> None:
        self.limit = limit  # of the whole run
        self.granted = limit  # to this worker so far
        self.pool = 0  # what the run has not granted yet, as last seen
        self.draw: Callable[[], None] = lambda: None  # gets a further grant
        self.workers = 1
        self.spent: Counter[RequestKind] = Counter()
        self.portal_share = 0.3
        self.at_work: set[RequestKind] = set()
        self.closed = False
        self.paused = False
        self.revisits = 0  # requests for pages and queries that were asked before
        self.revisit_share = 1.0

    @property
    def total(self) -> int:
        return self.spent.total()

    @property
    def left(self) -> int:
        return 0 if self.closed else self.granted - self.total + self.pool

    @property
    def revisits_left(self) -> int:
        return math.ceil(self.revisit_share * self.limit / self.workers) - self.revisits

    @property
    def is_revisit_due(self) -> bool:
        return self.revisits < self.revisit_share * (self.total + 1)

    def spend(self, lane: RequestKind | None) -> bool:
        """Whether a request may leave. One without a lane costs nothing, but needs a budget all the same."""
        if self.left > 0 and self.total == self.granted:
            self.draw()
        if self.left <= 0:
            return False
        if lane:
            self.spent[lane] += 1
        return True

    def is_ahead(self, lane: RequestKind) -> bool:
        """Whether a lane should wait, since the other has work and less than its share."""
        share = self.portal_share if lane is RequestKind.PORTALS else 1 - self.portal_share
        return bool(self.at_work - {lane}) and self.spent[lane] > share * self.total + _LEAD * self.limit
