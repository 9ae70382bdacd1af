"""Self-training on crawled pages, once for each share of them that might be on the topic.

It uses kernel ridge regression, which scores every page as if that page's own label were left out, and
serves all shares and folds with one matrix product a round.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from classifiers.features import Floats, Indices, Mask

SHARES = np.array(
    [0.01, 0.02, 0.035, 0.06, 0.09, 0.13, 0.18, 0.24, 0.31, 0.39, 0.48, 0.58, 0.69, 0.8, 0.9, 1]
)
_MAX_FOLDS = 10
_RIDGE = 1.5
_BEYOND = 1e-4
_USUAL_GENERALITY = 0.035  # for a language without a background
_DENSE_FROM = 25  # a term in so many pages is quicker in a dense product


@dataclass(frozen=True)
class Sample:
    """Similarities between all texts, which come in this order. The background takes the remaining rows."""

    cosines: Floats  # of their words
    kernel: Floats  # with those of their paths and links added
    examples: int
    queries: int
    crawled: int
    negatives: int

    @property
    def positives(self) -> int:
        return self.examples + self.queries

    @property
    def unlabelled(self) -> slice:
        return slice(self.positives, self.positives + self.crawled)

    @property
    def outsiders(self) -> slice:
        return slice(self.unlabelled.stop, self.unlabelled.stop + self.negatives)

    @cached_property
    def to_others(self) -> Floats:
        """The cosines, without that of each text with itself."""
        return np.asarray(self.cosines - np.diag(np.diag(self.cosines)))

    @cached_property
    def generality(self) -> Floats:
        """Each text's mean cosine with general text."""
        background = self.to_others[:, self.outsiders.stop + 1 :]  # after the empty text
        if not background.size:
            return np.asarray(_USUAL_GENERALITY * np.sqrt(np.diag(self.cosines)))
        return np.asarray(background.mean(axis=1))


@dataclass(frozen=True)
class Labellings:
    """For each share and fold, the scores of all texts, and the cut above which a page is accepted."""

    folds: Indices  # for each example that can be held out, the fold that does not see its label
    scores: Floats  # shares x folds x texts
    cuts: Floats  # shares x folds x 1


def cosines(vectors: sparse.csr_array) -> Floats:
    columns = vectors.astype(np.float32).tocsc()
    counts = np.diff(columns.indptr)
    common = columns[:, np.flatnonzero(counts >= _DENSE_FROM)].toarray()
    rare = columns[:, np.flatnonzero((counts < _DENSE_FROM) & (counts > 0))].tocsr()
    return np.asarray(common @ common.T + (rare @ rare.T).toarray())


def self_train(sample: Sample, rounds: int) -> Labellings:
    """Each round labels the best pages as on topic and the others as off topic, and scores all again."""
    sizes = np.unique([0, *np.round(SHARES * sample.crawled).astype(int)])
    folds = np.arange(sample.examples if sample.positives > 1 else 0) % _MAX_FOLDS
    taught = np.ones((folds.max(initial=0) + 1, sample.positives), bool)
    taught[folds, np.arange(len(folds))] = False
    scores = _centroid_scores(sample, taught, sizes / sample.crawled)
    regression = _leave_one_out(sample.kernel) if rounds else np.empty(0)
    for _ in range(rounds):
        labels = scores > _cuts(scores[:, :, sample.unlabelled], sizes)
        labels[:, :, : sample.positives] |= taught
        labels[:, :, sample.unlabelled.stop :] = False
        scores = (labels.reshape(-1, labels.shape[2]).astype(np.float32) @ regression).reshape(labels.shape)
    return Labellings(folds, scores, _cuts(scores[:, :, sample.unlabelled], sizes))


def _centroid_scores(sample: Sample, taught: Mask, shares: Floats) -> Floats:
    """The likeness to the examples, less that to off-topic text: the crawl, as far as it is off topic."""
    kernel = sample.kernel - np.diag(np.diag(sample.kernel))
    near = taught @ kernel[: sample.positives] / taught.sum(axis=1, keepdims=True)
    others = np.full(len(sample.cosines), sample.crawled)
    others[sample.unlabelled] = max(sample.crawled - 1, 1)
    crawl = kernel[sample.unlabelled].sum(axis=0) / others
    share = shares[:, None, None]
    return np.asarray(near - share * sample.generality - (1 - share) * crawl, np.float32)


def _leave_one_out(kernel: Floats) -> Floats:
    """The matrix that turns labels into each text's prediction from all the other labels."""
    identity = np.eye(len(kernel), dtype=np.float32)
    ridged = (kernel + 1 + _RIDGE * identity).T  # symmetric, and now in LAPACK's order
    upper = lapack.spotri(lapack.spotrf(ridged, overwrite_a=True)[0], overwrite_c=True)[0]
    inverse = upper + np.triu(upper, 1).T
    return np.asarray(identity - inverse / np.diag(inverse))


def _cuts(scores: Floats, sizes: Indices) -> Floats:
    """In the widest gap between two pages' scores near each size, or just beyond all pages."""
    ranked, count = -np.sort(-scores, axis=2), scores.shape[2]
    padded = np.concatenate([ranked[:, :, :1] + _BEYOND, ranked, ranked[:, :, -1:] - _BEYOND], axis=2)
    nearest = np.abs(np.arange(1, count)[:, None] - sizes[1:-1]).argmin(axis=1) + 1
    allowed = np.r_[0, nearest, len(sizes) - 1] == np.arange(len(sizes))[:, None, None]
    gaps = padded[:, :, :-1] - padded[:, :, 1:]
    widest = np.where(allowed, gaps, -1).argmax(axis=2, keepdims=True)
    return np.asarray(np.take_along_axis(padded[:, :, 1:] + gaps / 2, widest, axis=2))
