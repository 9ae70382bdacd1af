"""The requests that a run may make, shared between links and portals."""

from collections import Counter
from enum import StrEnum

_LEAD = 0.1  # of the limit: how far a lane may get ahead of its share


class Lane(StrEnum):
    LINKS = "links"
    PORTALS = "portals"


class Budget:
    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.spent: Counter[Lane] = Counter()
        self.portal_share = 0.3
        self.at_work: set[Lane] = set()
        self.closed = False
        self.paused = False

    @property
    def total(self) -> int:
        return self.spent.total()

    @property
    def left(self) -> int:
        return 0 if self.closed else self.limit - self.total

    def is_ahead(self, lane: Lane) -> bool:
        """Whether a lane should wait, since the other has work and less than its share."""
        share = self.portal_share if lane is Lane.PORTALS else 1 - self.portal_share
        return bool(self.at_work - {lane}) and self.spent[lane] > share * self.total + _LEAD * self.limit
