"""Pluggable classifiers. Any linear one works, since a model is stored and applied as weights."""

from importlib.metadata import entry_points
from typing import Protocol

import numpy as np
from scipy import sparse

from classifiers.features import Floats, Mask

ENTRY_POINTS = "bingo.classifiers"


class Classifier(Protocol):
    def fit(self, vectors: sparse.csr_array, inside: Mask, weights: Floats) -> Floats:
        """A weight for each column, under which rows inside the topic score higher than the others.

        Both kinds of row are present. `weights` says how much each row counts. No intercept is
        needed, since scores are calibrated afterwards.
        """


class LinearSVM:
    def __init__(self, cost: float = 1.0) -> None:
        self.cost = cost

    def fit(self, vectors: sparse.csr_array, inside: Mask, weights: Floats) -> Floats:
        from sklearn import config_context  # slow to import, and applying a model does not need it
        from sklearn.svm import LinearSVC

        svm = LinearSVC(C=self.cost, dual=True, tol=0.01, max_iter=10_000, random_state=0)
        with config_context(assume_finite=True, skip_parameter_validation=True):
            return np.asarray(svm.fit(vectors, inside, sample_weight=weights).coef_[0])


class Rocchio:
    """The topic's centroid minus the centroid of the rest."""

    def fit(self, vectors: sparse.csr_array, inside: Mask, weights: Floats) -> Floats:
        shares = np.where(inside, weights / weights[inside].sum(), -weights / weights[~inside].sum())
        return np.asarray(vectors.T @ shares)


def registered(name: str) -> Classifier:
    classifier: Classifier = entry_points(group=ENTRY_POINTS)[name].load()()
    return classifier
