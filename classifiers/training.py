"""Training a calibrated classifier for each node of the topic tree."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from classifiers.features import FeatureSpace, Floats, Indices, Mask, best, mutual_information
from classifiers.linear import Classifier
from classifiers.model import Model, confidence
from classifiers.terms import Analyzer, Bag
from classifiers.tree import TopicTree, lineage

MAX_TERMS = 10_000
FOLDS = 5

# Thresholds for using crawled pages as negatives.
_UNLIKE_DEVIATIONS = 0.7
_UNLIKE_SHARE = 0.3  # where there are no examples to compare
_REJECTED_SPREADS = 1.4
_UNLIKE_CAP, _REJECTED_CAP = 0.85, 0.7  # caps, or a narrow topic would lose its weaker pages
_BACKGROUND_PER_PAGE = 5  # crawled pages are better negatives, so each replaces several

# Estimates of a typical positive's score, for when no example can be held out:
_ARCHETYPE_SHARE = 0.8  # as a share of the archetypes' score,
_MIN_DEVIATIONS = 4  # or else in standard deviations of the negatives,
_MIN_UNIT = 0.1  # and never less than this share of what the training pages score.
# In a further language, until off-topic pages show which of its words any text has:
_WARY_UNIT, _WARY_BELOW = 0.3, 3  # the same share, for fewer examples than this

_DEFAULT_SPREAD, _MAX_SPREAD = 0.25, 0.45
_BORDER = 0.71  # minus the spread, so that a varied topic accepts lower scores
_STRICT_BORDER = 0.8  # stricter: a fit that has seen few off-topic pages scores them too high
_MIN_OFF_TOPIC = 10


@dataclass(frozen=True)
class TopicExamples:
    """One topic's training data, as keys of `TrainingSet.texts`."""

    examples: Sequence[int] = ()
    counterexamples: Sequence[int] = ()
    query: int | None = None
    archetypes: Sequence[int] = ()  # of the last round


@dataclass(frozen=True)
class TrainingSet:
    """The input of a training. `crawled` texts are unlabelled; `background` texts belong to no topic."""

    analyzer: Analyzer
    tree: TopicTree
    texts: Mapping[int, Bag]
    by_topic: Mapping[str, TopicExamples]
    crawled: Sequence[int] = ()
    background: Sequence[Bag] = field(default=(), repr=False)
    is_further_language: bool = False

    def data_of(self, topics: Iterable[str]) -> list[TopicExamples]:
        """The training data of these topics, in the training set's order."""
        wanted = set(topics)
        return [data for topic, data in self.by_topic.items() if topic in wanted]


@dataclass(frozen=True)
class Fit:
    """One topic's hyperplane, scaled so that a typical negative scores 0 and a typical unseen example 1."""

    weights: sparse.csc_array  # one column
    offset: float
    border: float  # the decision threshold
    spread: float  # standard deviation of the examples' scores
    scores: Floats  # cross-validated, one for each of the trainer's rows


class Trainer:
    def __init__(self, training_set: TrainingSet, classifier: Classifier, terms: int = MAX_TERMS) -> None:
        self.training_set = training_set
        self._classifier = classifier
        self._terms = terms
        # The empty text is always a negative, so that even a single topic has one.
        bags = [*training_set.texts.values(), {}, *training_set.background]
        self._space = FeatureSpace.of(training_set.analyzer, bags)
        self._vectors = self._space.vectors(bags)
        self._sorted_vectors = self._vectors.sorted_indices()  # or each fit would sort them
        self._rows = {key: row for row, key in enumerate(training_set.texts)}
        self._empty = len(self._rows)
        self._background = np.arange(self._empty, len(bags))
        self.crawled = self.rows(training_set.crawled)
        self._crawled_vectors = self._vectors[self.crawled]

    def rows(self, keys: Iterable[int]) -> Indices:
        return np.array([self._rows[key] for key in dict.fromkeys(keys)], dtype=int)

    def examples(self, topic: str) -> Indices:
        """A parent learns from the examples of all topics below it."""
        below = self.training_set.data_of(self.training_set.tree.subtree(topic))
        return self.rows(key for data in below for key in data.examples)

    def model(self, fits: Mapping[str, Fit]) -> Model:
        weights = sparse.hstack([fit.weights for fit in fits.values()], format="csr")
        offsets, borders = np.array([(fit.offset, fit.border) for fit in fits.values()]).T
        by_topic = self.training_set.by_topic.values()
        labelled = dict.fromkeys(key for data in by_topic for key in (*data.examples, *data.counterexamples))
        rows = self.rows(labelled)
        unseen = confidence(np.transpose([fit.scores[rows] - fit.border for fit in fits.values()]))
        held_out = dict(zip(labelled, unseen.round(3).tolist(), strict=True))
        return Model(list(fits), self._space, weights, offsets, borders, held_out)

    def fit(self, topic: str, archetypes: Iterable[int] = (), earlier: Fit | None = None) -> Fit:
        """Clearly off-topic crawled pages serve as negatives, picked by the `earlier` fit or by cosine."""
        below = self.training_set.data_of(self.training_set.tree.subtree(topic))
        queries = self.rows(data.query for data in below if data.query is not None)
        examples, chosen = self.examples(topic), self.rows(archetypes)
        positives = np.array(list(dict.fromkeys([*examples, *chosen, *queries])))
        off_topic = self._rejected(earlier) if earlier else self._unlike(examples, positives)
        background = self._background_negatives(off_topic)
        negatives = np.setdiff1d(np.r_[self._labelled_negatives(topic), off_topic, background], positives)
        weights, unseen = self._cross_fit(positives, negatives)
        outside = unseen[negatives[negatives != self._empty] if len(negatives) > 1 else negatives]
        zero = outside.mean()
        if len(examples) > 1:
            typical = unseen[examples].mean() - zero
        elif len(chosen) > 1:
            typical = _ARCHETYPE_SHARE * (unseen[chosen].mean() - zero)
        else:
            typical = _MIN_DEVIATIONS * outside.std()
        least = self._least_unit(examples, off_topic)
        unit = max(typical, least * ((self._vectors[positives] @ weights).mean() - zero))
        unit = unit if unit > 0 else np.inf  # no term separates the topic from the rest
        scores = (unseen - zero) / unit
        spread = _spread(scores[examples])
        border = _BORDER - spread if len(off_topic) >= _MIN_OFF_TOPIC else _STRICT_BORDER
        return Fit(sparse.csc_array((weights / unit)[:, None]), -zero / unit, border, spread, scores)

    def _least_unit(self, examples: Indices, off_topic: Indices) -> float:
        knows_little = len(examples) < _WARY_BELOW and len(off_topic) < _MIN_OFF_TOPIC
        return _WARY_UNIT if self.training_set.is_further_language and knows_little else _MIN_UNIT

    def _labelled_negatives(self, topic: str) -> Indices:
        training_set = self.training_set
        above = training_set.data_of(lineage(topic))
        competitors = training_set.data_of(training_set.tree.competitors(topic))
        keys = [key for data in above for key in data.counterexamples]
        keys += [key for data in competitors for key in (*data.examples, data.query) if key is not None]
        return self.rows(keys)

    def _unlike(self, examples: Indices, positives: Indices) -> Indices:
        """Crawled pages that are less similar to the examples than the examples are to each other.

        A fixed share would take only easy negatives from a poor crawl, and on-topic pages from a good one.
        """
        if len(examples) < 2:
            similarity = self._crawled_vectors @ self._vectors[positives].mean(axis=0)
            return self.crawled[best(-similarity, int(_UNLIKE_SHARE * len(self.crawled)))]
        vectors = self._vectors[examples]
        whole = vectors.sum(axis=0)
        mutual = (vectors @ whole - vectors.power(2).sum(axis=1)) / (len(examples) - 1)
        cut = min(mutual.mean() - _UNLIKE_DEVIATIONS * mutual.std(), _UNLIKE_CAP * mutual.mean())
        return self.crawled[np.flatnonzero(self._crawled_vectors @ whole / len(examples) < cut)]

    def _rejected(self, fit: Fit) -> Indices:
        return self.crawled[fit.scores[self.crawled] < min(1 - _REJECTED_SPREADS * fit.spread, _REJECTED_CAP)]

    def _background_negatives(self, off_topic: Indices) -> Indices:
        return self._background[: max(len(self._background) - _BACKGROUND_PER_PAGE * len(off_topic), 1)]

    def _cross_fit(self, positives: Indices, negatives: Indices) -> tuple[Floats, Floats]:
        """The mean hyperplane of the folds, and each row's score by the folds that did not train on it."""
        rows = np.concatenate([positives, negatives])
        inside = np.arange(len(rows)) < len(positives)
        vectors = self._sorted_vectors[rows]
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


def _spread(scores: Floats) -> float:
    """The standard deviation of the examples' scores, shrunk towards a default if they are few."""
    variance = (((scores - 1) ** 2).sum() + 2 * _DEFAULT_SPREAD**2) / (len(scores) + 2)
    return min(float(variance**0.5), _MAX_SPREAD) if len(scores) > 1 else _DEFAULT_SPREAD
