"""Document counts. Each needs a pass over the whole directory, so they are cached."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

from bingo.project import Project
from bingo.store import Db
from bingo.store.search import changes, facets, queries
from bingo.store.search.facets import Among
from bingo.store.search.filters import Filters
from classifiers.tree import lineage

T = TypeVar("T")
A = TypeVar("A", bound=Among)

_SECONDS_KEPT = 300  # while the directory stays the same
_SECONDS_KEPT_IN_A_CRAWL = 10  # while the directory changes, and only for slow counts
_SLOW = 0.05


@dataclass(frozen=True)
class _CachedCount:
    value: Any
    latest_change: int
    made_at: float
    seconds: float

    def is_fresh(self, db: Db, latest_change: int) -> bool:
        """Never after a document has left the directory, since a count may name its host or its values."""
        age = time.monotonic() - self.made_at
        if latest_change == self.latest_change:
            return age < _SECONDS_KEPT
        is_worth_keeping = self.seconds > _SLOW and age < _SECONDS_KEPT_IN_A_CRAWL
        return is_worth_keeping and not changes.has_removal_after(db, self.latest_change)


def total(project: Project, db: Db, filters: Filters) -> int:
    return cached(project, db, queries.count, filters)


def by_topic(project: Project, db: Db, among: Among) -> dict[str, int]:
    """The number of documents in and below each topic, in the tree's order."""
    sums = Counter[str]()
    for topic, count in cached(project, db, facets.by_topic, among).items():
        sums.update(dict.fromkeys(lineage(topic), count))
    return {topic: sums[topic] for topic in project.tree.topics}


def cached(project: Project, db: Db, count: Callable[[Db, A], T], among: A) -> T:
    """Counting among given ids is quick, and is not cached."""
    if not isinstance(among, Filters):
        return count(db, among)
    slot, latest, start = _slot(project.store, count, among), changes.latest(db), time.monotonic()
    if not (slot and slot[0].is_fresh(db, latest)):
        slot[:] = [_CachedCount(count(db, among), latest, time.monotonic(), time.monotonic() - start)]
    value: T = slot[0].value
    return value


@lru_cache(maxsize=500)
def _slot(*_key: object) -> list[_CachedCount]:
    return []
