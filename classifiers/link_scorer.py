"""How likely a page that is not yet fetched is to be on a topic."""

from collections import deque
from collections.abc import Mapping

import numpy as np
from scipy.special import expit

from classifiers.features import Floats, Indices

PRIOR = {
    "referrers": 1.0,
    "support": 0.2,
    "popularity": -0.3,
    "fetched siblings": -0.3,
    "all siblings": 2.6,
    "name": 1.7,
    "context": 1.4,
    "tokens": 4.0,
    "defined": -1.2,
    "phrase meaning": 2.7,
    "word meaning": 3.2,
    "similar phrases": 5.0,
    "similar words": 3.3,
    "url shape": 4.3,
    "anchor shape": 4.0,
    "list": 0.3,
    "part of a relevant page": -0.9,
    "deeper": -0.6,
    "topic's name": 2.8,
    "defined by topic's name": 1.9,
    "key terms": 2.5,
    "found on a hub": 1.5,
    "novelty": -1.6,
    "embedding": 6.0,
}
_PRIOR = np.array([-4.0, *PRIOR.values()])
# Too few hubs are met for these to be learned in a crawl.
_HUB = {
    "higher": 3.0,
    "deeper": -2.0,
    "topic's name": 2.0,
    "name": 2.0,
    "named like a hub": 3.0,
    "support": 0.7,
}
_HUB_BIAS = -3.5
_MAX_HUB_SCORE = 0.5
_EXPLORATION = 0.1
_PRIOR_STRENGTH = 5.0
_HISTORY_SIZE = 2000


def hub_scores(evidence: Mapping[str, Floats]) -> Floats:
    """The worth of a page that may lead to relevant ones. A common but untried name is worth one try."""
    likely = expit(sum((weight * evidence[kind] for kind, weight in _HUB.items()), _HUB_BIAS))
    seen = np.maximum(evidence["named like a hub"], _EXPLORATION * evidence["novelty"])
    return np.asarray(_MAX_HUB_SCORE * evidence["need of hubs"] * np.maximum(likely, seen))


def stack(evidence: Mapping[str, Floats], topics: Indices) -> Floats:
    """A pages x features array, with each page's evidence for its one topic. Column 0 is the intercept."""
    pages = np.arange(len(topics))
    kinds = (evidence[kind][pages, topics % evidence[kind].shape[1]] for kind in PRIOR)
    return np.column_stack([np.ones(len(topics)), *kinds])


class LinkScorer:
    """A logistic regression on the evidence of a `Neighbourhood`: a fixed prior, corrected by outcomes."""

    def __init__(self) -> None:
        self.weights = _PRIOR.copy()
        self._evidence: deque[Floats] = deque(maxlen=_HISTORY_SIZE)
        self._outcomes: deque[float] = deque(maxlen=_HISTORY_SIZE)

    def scores(self, evidence: Mapping[str, Floats]) -> Floats:
        """A pages x topics array of probabilities."""
        constant, *weights = self.weights.tolist()
        terms = (weight * evidence[kind] for kind, weight in zip(PRIOR, weights, strict=True))
        return np.asarray(expit(sum(terms, constant)))

    def observe(self, evidence: Floats, outcome: float) -> None:
        """Record a page's evidence when it was chosen, and how relevant it turned out to be."""
        self._evidence.append(evidence)
        self._outcomes.append(outcome)

    def learn(self) -> None:
        """One damped step of Newton's method. Called after each batch, it keeps close to the optimum."""
        if self._outcomes:
            evidence = np.array(self._evidence)
            errors = np.array(self._outcomes) - expit(evidence @ self.weights)
            gradient = evidence.T @ errors - _PRIOR_STRENGTH * (self.weights - _PRIOR)
            # A quarter bounds the logistic curve's slope, so the step cannot overshoot.
            curvature = evidence.T @ evidence / 4 + _PRIOR_STRENGTH * np.eye(len(_PRIOR))
            self.weights = self.weights + np.linalg.solve(curvature, gradient)
