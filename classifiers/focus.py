"""Which page to fetch next, by one of three strategies."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifiers.citation import Citation
from classifiers.features import Floats, best
from classifiers.link_scorer import LinkScorer, hub_scores, stack
from classifiers.neighbourhood import Neighbourhood

_TUNNEL_DECAY = 0.8
_SINGLE_TOPIC = np.ones(1)
_FAIRNESS = 2.0  # a topic whose links are a quarter as good gets half the requests


@dataclass(frozen=True)
class Candidates:
    keys: Sequence[int]
    depths: Sequence[int]
    tunnels: Sequence[int]  # off-topic pages in a row on the way to each


class Strategy(ABC):
    uses_link_text = False  # whether it scores the text of links

    @abstractmethod
    def priorities(self, graph: Neighbourhood, candidates: Candidates) -> Floats:
        """A candidates x topics array of values between 0 and 1."""

    def topic_weights(self, topics: int) -> Floats:
        """A factor for each topic's priorities, which balances the requests between topics."""
        return np.ones(topics)

    def least_promising(self, graph: Neighbourhood, links: Sequence[Citation], room: int) -> list[int]:
        """The link targets to postpone when only `room` of them can be scored."""
        return []

    def on_chosen(self, key: int, position: int, topic: int) -> None:
        """Called when the candidate at `position` in the last ranking is picked for its best `topic`."""

    def learn(self, graph: Neighbourhood, fetched: Sequence[int]) -> None:
        """Called with the pages that were just fetched."""


class BreadthFirst(Strategy):
    def priorities(self, graph: Neighbourhood, candidates: Candidates) -> Floats:
        depths = np.array(candidates.depths)[:, None]
        return np.asarray(1 / (1 + depths) * np.ones_like(graph.relevance(candidates.keys)))


class Paper(Strategy):
    """The paper's strategy: a link's priority is the confidence of the page that contains it."""

    def priorities(self, graph: Neighbourhood, candidates: Candidates) -> Floats:
        return graph.best_referrer(candidates.keys)


class Focused(Strategy):
    """Scores each link individually, and shares the requests fairly between topics."""

    uses_link_text = True

    def __init__(self, *, learning: bool = True) -> None:
        self._scorer = LinkScorer()
        self._learning = learning
        self._evidence: Floats = np.empty(0)
        self._pending: dict[int, tuple[int, Floats]] = {}
        self._served: Counter[int] = Counter()

    def priorities(self, graph: Neighbourhood, candidates: Candidates) -> Floats:
        evidence = graph.evidence(candidates.keys)
        direct = self._scorer.scores(evidence)
        value = direct + (1 - direct) * hub_scores(evidence)
        self._evidence = stack(evidence, value.argmax(axis=1))
        decay = _TUNNEL_DECAY ** np.array(candidates.tunnels)[:, None]
        return np.asarray(value * decay)

    def topic_weights(self, topics: int) -> Floats:
        if topics == 1:
            return _SINGLE_TOPIC
        served = np.array([self._served[topic] for topic in range(topics)]) + 10
        return np.asarray((served.min() / served) ** _FAIRNESS)

    def least_promising(self, graph: Neighbourhood, links: Sequence[Citation], room: int) -> list[int]:
        order = best(graph.quick_scores(links), len(links))
        return list(dict.fromkeys(links[at].target for at in order))[room:]

    def on_chosen(self, key: int, position: int, topic: int) -> None:
        self._served[topic] += 1
        self._pending[key] = topic, self._evidence[position].copy()

    def learn(self, graph: Neighbourhood, fetched: Sequence[int]) -> None:
        for key, relevance in zip(fetched, graph.relevance(fetched), strict=True):
            if key in self._pending:
                topic, evidence = self._pending.pop(key)
                if topic < len(relevance):  # the caller may have further topics, which it ranks itself
                    self._scorer.observe(evidence, relevance[topic])
        if self._learning:
            self._scorer.learn()
