"""Statistics on what the queries of one source have found in this run."""

import math
from dataclasses import dataclass, field

from portal_wrapping.queries.progress import QueryProgress
from portal_wrapping.queries.sources import QuerySource
from portal_wrapping.service import Values

_SMOOTHING = 0.2
_MAX_MISSES = 40
_SYSTEMATIC_WEIGHT = 4.0  # word queries find as much at first, but leave gaps that are costly to close


@dataclass
class SourceStats:
    source: QuerySource
    waiting: list[Values] = field(default_factory=list)  # slices, of which the latest is asked first
    asked: int = 0
    pages: int = 0
    hits: int = 0
    misses: int = 0
    rate: float = 0.0

    @property
    def is_exhausted(self) -> bool:
        """Whether to give the source up. One that has often found new records is allowed more misses."""
        return self.misses >= min(self.source.max_misses + self.hits // 2, _MAX_MISSES)

    @property
    def weight(self) -> float:
        return _SYSTEMATIC_WEIGHT if self.source.systematic else 1.0

    def query_gain(self, page_size: int) -> float:
        """The gain expected of a new query, with an exploration bonus while few have been asked."""
        if self.asked < self.source.trials:
            return math.inf
        evidence = self.misses + (0 if self.source.systematic else self.asked)
        return self.weight * (self.rate + _bonus(page_size, evidence))

    def page_gain(self, progress: QueryProgress, page_size: int, certain: float) -> float:
        """The gain expected of a query's next page. Slices get a bonus, as they start with known records."""
        bonus = _bonus(page_size, progress.barren) if self.source.systematic else 0.0
        return self.weight * min(max(progress.rate + bonus, certain), max(page_size, progress.rate))

    def record(self, gain: int, *, first_page: bool) -> None:
        self.pages += 1
        self.hits += gain > 0
        self.misses = 0 if gain else self.misses + first_page
        self.rate += (gain - self.rate) * max(_SMOOTHING, 1 / self.pages)


def _bonus(page_size: int, evidence: int) -> float:
    return page_size / math.pow(2 + evidence, 1.5)
