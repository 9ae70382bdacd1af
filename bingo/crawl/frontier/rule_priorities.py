"""What the topics' rules say about URLs before they are fetched."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from bingo.learning.classifier import TopicClassifier
from bingo.model.frontier_entry import FrontierEntry
from classifiers.features import Floats

_DETOUR = 0.05  # the worth of a page that cannot be filed, but may link to one that can
_DETOUR_DECAY = 0.5
_CACHE_SIZE = 20_000


class RulePriorities:
    def __init__(self, classifier: TopicClassifier) -> None:
        self._rules, self._topics = classifier.rules, classifier.target_topics
        self._bounds = [classifier.bounds.get(topic) for topic in self._topics]
        self._row = lru_cache(_CACHE_SIZE)(self._judge)

    def fits(self, url: str) -> bool:
        return bool(self._rules) and any(self._row(url)[0])

    def apply(self, learned: Floats, entries: Sequence[FrontierEntry]) -> Floats:
        """From a column for each learned topic to one for each target topic."""
        if not self._rules:
            return learned
        rows = np.array([self._row(entry.url) for entry in entries], bool).reshape(-1, 2, len(self._topics))
        fitting, outside = rows[:, 0], rows[:, 1]
        priorities = np.zeros(fitting.shape)
        priorities[:, : learned.shape[1]] = learned
        detours = _DETOUR * _DETOUR_DECAY ** np.array([entry.tunnel for entry in entries]).reshape(-1, 1)
        return np.where(fitting, 1.0, np.where(outside, detours * (1 + priorities) / 2, priorities))

    def _judge(self, url: str) -> tuple[list[bool], list[bool]]:
        """For each topic, whether the URL fits its rule, and whether rules keep the URL out of it."""
        fitting = {rule.topic for rule in self._rules.fitting(url)}
        outside = [admitting is not None and fitting.isdisjoint(admitting) for admitting in self._bounds]
        return [topic in fitting for topic in self._topics], outside
