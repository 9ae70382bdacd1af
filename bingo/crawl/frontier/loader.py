"""Keeping a window on the stored frontier loaded, and replacing it."""

import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from bingo.crawl import memory
from bingo.crawl.frontier.window import FrontierWindow, strategy_of
from bingo.crawl.traps.detector import TrapDetector
from bingo.fetch.gates import Gates
from bingo.ingest.links import NewLinks
from bingo.learning.classifier import TopicClassifier
from bingo.store.crawl.frontier import FrontierFilter

_RELOAD_SHARE = 0.1  # of the time, at most, for reloading a window that is not spent
_STALE_SECONDS = 60
_BUSY = 50  # requests under way


class FrontierLoader:
    def __init__(
        self,
        classifier: TopicClassifier,
        reach: FrontierFilter,
        gates: Gates,
        traps: TrapDetector,
        uncommitted: Callable[[], Collection[int]],
    ) -> None:
        """`uncommitted` gives the URLs that have been taken, but that the store still has as queued."""
        self.classifier, self.reach = classifier, reach
        self._gates, self._traps, self._uncommitted = gates, traps, uncommitted
        self._strategy = strategy_of(classifier)
        self._load()

    def is_worth_reloading(self, requests_under_way: int) -> bool:
        age = time.monotonic() - self._loaded_at
        is_needed = requests_under_way < _BUSY or age > _STALE_SECONDS
        return is_needed and _RELOAD_SHARE * age > self._load_seconds

    def extend(self, confidences: Mapping[int, Mapping[str, float]], links: NewLinks) -> None:
        """Take in committed documents, and their links."""
        self.classifier.project.store.retry_transaction(lambda db: self.window.admit(db, confidences, links))
        self.window.absorb(confidences, links)

    def refocus(self, classifier: TopicClassifier, reach: FrontierFilter) -> None:
        """Rank the frontier under a new model, and perhaps in a new phase."""
        self.classifier, self.reach = classifier, reach
        self.reload()

    def reload(self) -> None:
        self.window.save()
        is_large = self.window.is_outgrown
        del self.window  # or two would be in memory at once
        if is_large:
            memory.collect()
        self._load()

    def _load(self) -> None:
        start, leases, budget = time.monotonic(), self._gates.leases, self._gates.budget.limit
        self._gates.health.save()
        reach, taken = replace(self.reach, worker=leases.worker), self._uncommitted()
        self.window: FrontierWindow = FrontierWindow(
            self.classifier, self._strategy, reach, self._traps, leases.holds, taken, budget
        )
        self._loaded_at, self._load_seconds = time.monotonic(), time.monotonic() - start
