"""Training a calibrated classifier for one node of the topic tree."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from classifiers.corpus import Corpus, TopicRows
from classifiers.features import Floats, Indices, Mask, best, mutual_information
from classifiers.linear import Classifier

MAX_TERMS = 10_000
FOLDS = 5

_OFF_TOPIC_BELOW = 0.45  # the probability under which a crawled page serves as a negative
_BACKGROUND_PER_PAGE = 5  # crawled pages are better negatives, so each replaces several
# Estimates of a typical positive's score, for when no example can be held out:
_MIN_TYPICAL = 2  # from so many likely pages, or else
_MIN_DEVIATIONS = 4  # in standard deviations of the negatives,
_MIN_UNIT = 0.1  # and never less than this share of what the training pages score.
# In a further language, until off-topic pages show which of its words any text has:
_WARY_UNIT, _WARY_BELOW = 0.3, 3  # the same share, for fewer examples than this
_MIN_OFF_TOPIC = 10
_USUAL_BORDER = 0.55
_FIRST_BORDER = 0.8  # until off-topic pages are known, which score higher than the background
_MIN_BORDER, _MAX_BORDER = 0.25, 1.0
_MIN_BORDER_IF_RARE = 0.6
_SHARES = (0.3, 0.85)  # of the crawl: up to which a topic is rare, and from which it is nearly all
_MAX_LEEWAY = 0.1  # from the last accepted page down to the border


@dataclass(frozen=True)
class Fit:
    """One topic's hyperplane, scaled so that a typical negative scores 0 and a typical unseen example 1."""

    weights: sparse.csc_array  # one column
    offset: float
    border: float  # the decision threshold
    scores: Floats  # cross-validated, one for each row of the corpus


def margins(vectors: sparse.csr_array, fit: Fit) -> Floats:
    return np.asarray((vectors @ fit.weights).toarray()[:, 0] + fit.offset - fit.border)


class Trainer:
    def __init__(
        self, corpus: Corpus, vectors: sparse.csr_array, classifier: Classifier, terms: int = MAX_TERMS
    ) -> None:
        """`vectors` has a row for each of the corpus: its terms, or its embedding."""
        self._corpus, self._vectors, self._classifier, self._terms = corpus, vectors, classifier, terms

    def fit(self, rows: TopicRows, probabilities: Floats, archetypes: Indices) -> Fit:
        """`probabilities` says for each of `rows.crawled` how likely it is to be on the topic."""
        positives = np.concatenate([rows.examples, archetypes, rows.queries])
        off_topic = rows.crawled[probabilities < _OFF_TOPIC_BELOW]
        background = self._corpus.background
        background = background[: max(len(background) - _BACKGROUND_PER_PAGE * len(off_topic), 1)]
        negatives = np.setdiff1d(np.r_[rows.negatives, off_topic, background], positives)
        weights, unseen = self._cross_fit(positives, negatives)
        outside = unseen[negatives[negatives != self._corpus.empty] if len(negatives) > 1 else negatives]
        zero = outside.mean()
        if len(rows.examples) > 1:
            typical = unseen[rows.examples].mean() - zero
        elif probabilities.sum() > _MIN_TYPICAL:
            typical = np.average(unseen[rows.crawled], weights=probabilities) - zero
        else:
            typical = _MIN_DEVIATIONS * outside.std()
        least = self._least_unit(rows.examples, off_topic)
        unit = max(typical, least * ((self._vectors[positives] @ weights).mean() - zero))
        unit = unit if unit > 0 else np.inf  # no term separates the topic from the rest
        scores = (unseen - zero) / unit
        usual = _USUAL_BORDER if len(off_topic) >= _MIN_OFF_TOPIC else _FIRST_BORDER
        least_border = _least_border(probabilities) if len(rows.examples) > 1 else _MIN_BORDER
        border = max(best_border(scores[rows.crawled], probabilities, usual), least_border)
        return Fit(sparse.csc_array((weights / unit)[:, None]), -zero / unit, border, scores)

    def _least_unit(self, examples: Indices, off_topic: Indices) -> float:
        knows_little = len(examples) < _WARY_BELOW and len(off_topic) < _MIN_OFF_TOPIC
        return _WARY_UNIT if self._corpus.training_set.is_further_language and knows_little else _MIN_UNIT

    def _cross_fit(self, positives: Indices, negatives: Indices) -> tuple[Floats, Floats]:
        """The mean hyperplane of the folds, and each row's score by the folds that did not train on it."""
        rows = np.concatenate([positives, negatives])
        inside = np.arange(len(rows)) < len(positives)
        vectors = self._vectors[rows]
        information = np.abs(mutual_information(vectors, inside))
        columns = np.sort(best(information, min(self._terms, max(int(np.count_nonzero(information)), 1))))
        vectors = vectors[:, columns]
        # The only row of its class is never held out.
        lone = np.where(inside, len(positives), len(negatives)) == 1
        folds = np.where(lone, -1, np.arange(len(rows)) % FOLDS)
        planes = np.array([self._plane(vectors[folds != k], inside[folds != k]) for k in range(FOLDS)])
        weights = np.zeros(self._vectors.shape[1])
        weights[columns] = planes.mean(axis=0)
        unseen = self._vectors @ weights
        unseen[rows[~lone]] = (vectors @ planes.T)[~lone, folds[~lone]]
        return weights, unseen

    def _plane(self, vectors: sparse.csr_array, inside: Mask) -> Floats:
        balanced = np.where(inside, (~inside).sum() / inside.sum(), 1.0)
        return self._classifier.fit(vectors, inside, balanced)


def best_border(scores: Floats, probabilities: Floats, usual: float) -> float:
    """The border that files the fewest pages wrongly. Where they leave a choice, it is at most `usual`."""
    order = best(scores, len(scores))
    accepted = np.cumsum([0, *(probabilities[order] - 0.5)]).argmax()
    last, following = np.r_[np.inf, scores[order], -np.inf][accepted : accepted + 2]
    halfway = max((last + following) / 2, last - _MAX_LEEWAY) if len(scores) else usual
    return float(np.clip(min(halfway, max(usual, following + _MAX_LEEWAY)), _MIN_BORDER, _MAX_BORDER))


def _least_border(probabilities: Floats) -> float:
    """By the topic's share of the crawl. Among other pages, its estimate tends to take in its neighbours."""
    share = probabilities.mean() if len(probabilities) else 1
    return float(np.interp(share, _SHARES, (_MIN_BORDER_IF_RARE, _MIN_BORDER)))
