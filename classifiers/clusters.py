"""Clusters of similar pages, each named by its most distinctive terms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from classifiers.features import FeatureSpace, Floats, Indices, best, mutual_information
from classifiers.terms import Analyzer, Bag

MIN_PAGES = 6
_MAX_CLUSTERS = 8
_DIMENSIONS = 20
_NAMING_TERMS = 6


@dataclass(frozen=True)
class Cluster:
    terms: Sequence[str]
    members: Sequence[int]  # positions among the bags, the most typical first


def cluster(analyzer: Analyzer, bags: Sequence[Bag], count: int | None = None) -> list[Cluster]:
    """Largest cluster first. Without `count`, the number of clusters with the best silhouette is used."""
    space = FeatureSpace.of(analyzer, bags)
    vectors = space.vectors(bags)
    left, singular_values, _ = randomized_svd(vectors, min(_DIMENSIONS, *vectors.shape), random_state=0)
    points = normalize(left * singular_values)
    distinct = len(np.unique(points.round(6), axis=0))
    counts = [count] if count else range(2, min(_MAX_CLUSTERS, len(bags) // 3) + 1)
    groupings = [KMeans(min(k, distinct), n_init=10, random_state=0).fit_predict(points) for k in counts]
    labels = max(groupings, key=lambda labels: _silhouette(points, labels))
    clusters = []
    for label in np.unique(labels):
        inside = labels == label
        information = mutual_information(vectors, inside)
        terms = [space.terms[at] for at in best(information, _NAMING_TERMS) if information[at] > 0]
        typical = best(points[inside] @ points[inside].mean(axis=0), len(bags))
        clusters.append(Cluster(terms, np.flatnonzero(inside)[typical].tolist()))
    return sorted(clusters, key=lambda one: -len(one.members))


def _silhouette(points: Floats, labels: Indices) -> float:
    return float(silhouette_score(points, labels)) if 1 < len(set(labels)) < len(labels) else 0.0
