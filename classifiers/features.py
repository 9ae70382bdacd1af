"""The feature space: tf-idf vectors, and the choice of terms by mutual information."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise, repeat
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import xlogy

from classifiers.terms import SHORTEST_PART, Analyzer, Bag

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

# Plain idf overweights names and typos, which say little about a topic.
_IDF_POWER = 0.5
_RARE_BELOW = 3
_RARE_WEIGHT = 0.3
_MIN_GENERAL_TEXTS = 100  # that idf counts, or a crawl that keeps to its topic would void the topic's words
# A short text can match only some of a topic's terms, so its vector is made longer.
_LENGTH_EXPONENT = 0.25
_MAX_BOOST = 2.0


class FeatureSpace:
    """A column for each known term. The last column stands for all unknown ones, and stays empty."""

    def __init__(self, analyzer: Analyzer, terms: Sequence[str], idf: Floats, length: float = 0) -> None:
        """`length` is the number of distinct terms in a typical example."""
        self.analyzer = analyzer
        self.terms = terms
        self.idf = idf
        self.length = length
        self._columns = {term: column for column, term in enumerate(terms)}

    @classmethod
    def of(cls, analyzer: Analyzer, bags: Sequence[Bag], general: int = 0, length: float = 0) -> Self:
        """`general` says how many of the bags are general text, about no topic."""
        frequencies = Counter(chain.from_iterable(bags))
        counts = np.array([*frequencies.values(), 1])
        idf = np.log((len(bags) + 1 + max(_MIN_GENERAL_TEXTS - general, 0)) / counts) ** _IDF_POWER
        return cls(
            analyzer, list(frequencies), np.where(counts < _RARE_BELOW, _RARE_WEIGHT * idf, idf), length
        )

    def boosts(self, bags: Sequence[Bag]) -> Floats:
        """A column of factors for the scores of texts that are shorter than the examples."""
        lengths = np.array([max(len(bag), 1) for bag in bags]).reshape(-1, 1)
        return np.asarray(np.clip((self.length / lengths) ** _LENGTH_EXPONENT, 1, _MAX_BOOST))

    def vectors(self, bags: Sequence[Bag]) -> sparse.csr_array:
        """Unit-length rows. Unknown terms count towards the length, so one known word cannot dominate."""
        if self.analyzer.has_compounds:
            bags = [self._with_parts(bag) for bag in bags]
        unknown = len(self.terms)
        columns = np.fromiter(map(self._columns.get, chain.from_iterable(bags), repeat(unknown)), np.int32)
        values = np.fromiter(chain.from_iterable(bag.values() for bag in bags), float) * self.idf[columns]
        sizes = [len(bag) for bag in bags]
        rows = np.repeat(np.arange(len(bags)), sizes)
        values /= np.sqrt(np.bincount(rows, values**2))[rows]
        values[columns == unknown] = 0
        starts = np.cumsum([0, *sizes], dtype=np.int32)
        return sparse.csr_array((values, columns, starts), shape=(len(bags), unknown + 1))

    def _with_parts(self, bag: Bag) -> Bag:
        """Let a compound count for its longest known beginning and end as well."""
        parts: Bag = {}
        for term, weight in bag.items():
            heads = (term[:end] for end in range(len(term) - 4, SHORTEST_PART - 1, -1))
            for part in filter(None, map(self._first_known, (heads, self.analyzer.tails(term)))):
                parts[part] = max(weight, parts.get(part, 0), bag.get(part, 0))
        return bag | parts

    def _first_known(self, terms: Iterable[str]) -> str | None:
        return next((term for term in terms if term in self._columns), None)


def strongest(vectors: sparse.csr_array, count: int) -> sparse.csr_array:
    """Unit-length rows with only their highest values. Whole long pages are all alike in common words."""
    kept = vectors.copy()
    for start, end in pairwise(kept.indptr.tolist()):
        values = kept.data[start:end]
        if len(values) > count:
            values[np.argpartition(values, -count)[:-count]] = 0
            values /= np.linalg.norm(values)
    kept.eliminate_zeros()
    return kept


def mutual_information(vectors: sparse.csr_array, inside: Mask) -> Floats:
    """Mutual information of each term with `inside`, in nats. Negative for terms typical of the rest."""
    total, members = len(inside), inside.sum()
    present = vectors > 0
    with_term = present.sum(axis=0)
    both = present.T @ inside.astype(float)
    cells = (
        (both, with_term, members),
        (with_term - both, with_term, total - members),
        (members - both, total - with_term, members),
        (total - with_term - members + both, total - with_term, total - members),
    )
    nats = sum(xlogy(joint, joint * total / np.maximum(row * column, 1)) for joint, row, column in cells)
    return np.asarray(np.sign(both * total - with_term * members) * nats / total)


def best(scores: Floats, count: int) -> Indices:
    """The positions of the highest scores, highest first."""
    return np.argsort(-scores, kind="stable")[:count]
