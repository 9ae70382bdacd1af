"""Training a calibrated classifier for each node of the topic tree."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from classifiers.features import FeatureSpace, Floats, Indices, Mask, best, mutual_information
from classifiers.linear import Classifier
from classifiers.model import Model, confidence
from classifiers.terms import Analyzer, Bag
from classifiers.tree import TopicTree, within

SELECTED_TERMS = 10_000
FOLDS = 5
_UNLIKE_SHARE = 0.3
_BACKGROUND_A_PAGE = 5  # real pages are the better negatives, so each takes the place of several
_NEAR_BORDER = 0.32
_FAR_BORDER = 0.75  # a fit that has seen no near misses scores them high
_ENOUGH_NEAR_MISSES = 10
_LEAST_UNIT = 0.1  # an unseen page of a topic scores at least this share of what the seen ones do
_BELOW_ARCHETYPES = 0.8  # where there are no examples to hold out: a usual page, against an archetype


@dataclass(frozen=True)
class Lesson:
    """What one topic is taught from, as keys of the syllabus's texts."""

    examples: Sequence[int] = ()
    counterexamples: Sequence[int] = ()
    query: int | None = None
    archetypes: Sequence[int] = ()  # of the last round


@dataclass(frozen=True)
class Syllabus:
    """All that a training sees. `crawled` texts are of unknown topic; the `background` is of none."""

    analyzer: Analyzer
    tree: TopicTree
    texts: Mapping[int, Bag]
    lessons: Mapping[str, Lesson]
    crawled: Sequence[int] = ()
    background: Sequence[Bag] = field(default=(), repr=False)

    def lessons_where(self, fits: Callable[[str], bool]) -> list[Lesson]:
        return [lesson for topic, lesson in self.lessons.items() if fits(topic)]


@dataclass(frozen=True)
class Fit:
    """One topic's hyperplane, scaled so that the usual negative scores 0 and the usual unseen example 1."""

    weights: Floats
    offset: float
    border: float  # the score at which the topic begins
    scores: Floats  # of the trainer's rows, each by the folds that did not train on it


class Trainer:
    def __init__(self, syllabus: Syllabus, classifier: Classifier, terms: int = SELECTED_TERMS) -> None:
        self.syllabus = syllabus
        self._classifier = classifier
        self._terms = terms
        # The empty text belongs to no topic, so even a lone topic has something to differ from.
        bags = [*syllabus.texts.values(), {}, *syllabus.background]
        self._space = FeatureSpace.of(syllabus.analyzer, bags)
        self._vectors = self._space.vectors(bags)
        self._rows = {key: row for row, key in enumerate(syllabus.texts)}
        self._background = np.arange(len(self._rows), len(bags))
        self.crawled = self.rows(syllabus.crawled)

    def rows(self, keys: Iterable[int]) -> Indices:
        return np.array([self._rows[key] for key in dict.fromkeys(keys)], dtype=int)

    def examples(self, topic: str) -> Indices:
        """A parent learns from the examples of all topics below it."""
        below = self.syllabus.lessons_where(lambda other: within(other, topic))
        return self.rows(key for lesson in below for key in lesson.examples)

    def model(self, fits: Mapping[str, Fit]) -> Model:
        columns = [sparse.csc_array(fit.weights[:, None]) for fit in fits.values()]
        offsets = np.array([fit.offset - fit.border for fit in fits.values()])
        lessons = self.syllabus.lessons.values()
        labelled = dict.fromkeys(
            key for lesson in lessons for key in (*lesson.examples, *lesson.counterexamples)
        )
        rows = self.rows(labelled)
        unseen = confidence(np.transpose([fit.scores[rows] - fit.border for fit in fits.values()]))
        held_out = dict(zip(labelled, unseen.round(3).tolist(), strict=True))
        return Model(list(fits), self._space, sparse.hstack(columns, format="csr"), offsets, held_out)

    def fit(self, topic: str, archetypes: Iterable[int] = (), rejected: Iterable[int] = ()) -> Fit:
        """`rejected` are crawled pages that an earlier fit found to be well outside the topic."""
        below = self.syllabus.lessons_where(lambda other: within(other, topic))
        queries = self.rows(lesson.query for lesson in below if lesson.query is not None)
        examples, chosen = self.examples(topic), self.rows(archetypes)
        positives = self._distinct(examples, chosen, queries)
        plain = self._plain_negatives(topic, positives)
        negatives = self._distinct(positives, plain, self.rows(rejected))[len(positives) :]
        weights, unseen = self._cross_fit(positives, negatives)
        zero = unseen[negatives].mean()
        unit = _LEAST_UNIT * ((self._vectors[positives] @ weights).mean() - zero)
        if len(examples) > 1:
            unit = max(unit, unseen[examples].mean() - zero)
        elif len(chosen) > 1:
            unit = max(unit, _BELOW_ARCHETYPES * (unseen[chosen].mean() - zero))
        unit = unit if unit > 0 else np.inf  # nothing tells the topic from the rest
        border = _NEAR_BORDER if len(negatives) >= len(plain) + _ENOUGH_NEAR_MISSES else _FAR_BORDER
        return Fit(weights / unit, -zero / unit, border, (unseen - zero) / unit)

    @staticmethod
    def _distinct(*groups: Indices) -> Indices:
        return np.array(list(dict.fromkeys(np.concatenate(groups).tolist())), dtype=int)

    def _plain_negatives(self, topic: str, positives: Indices) -> Indices:
        """What the user set apart, and the crawled pages least like the topic. Background fills up."""
        syllabus = self.syllabus
        above = syllabus.lessons_where(lambda other: within(topic, other))
        rivals = syllabus.lessons_where(lambda other: syllabus.tree.are_rivals(topic, other))
        given = [key for lesson in above for key in lesson.counterexamples]
        given += [key for lesson in rivals for key in (*lesson.examples, lesson.query) if key is not None]
        likeness = self._vectors[self.crawled] @ self._vectors[positives].mean(axis=0)
        unlike = self.crawled[best(-likeness, int(_UNLIKE_SHARE * len(self.crawled)))]
        filling = self._background[: max(len(self._background) - _BACKGROUND_A_PAGE * len(unlike), 1)]
        return np.setdiff1d(np.concatenate([self.rows(given), unlike, filling]), positives)

    def _cross_fit(self, positives: Indices, negatives: Indices) -> tuple[Floats, Floats]:
        """The mean hyperplane of the folds, and each row's score by the folds that did not train on it."""
        rows = np.concatenate([positives, negatives])
        inside = np.arange(len(rows)) < len(positives)
        vectors = self._vectors[rows]
        telling = np.abs(mutual_information(vectors, inside))
        columns = np.sort(best(telling, min(self._terms, max(int(np.count_nonzero(telling)), 1))))
        vectors = vectors[:, columns]
        # A lone row of its kind stays in every fold.
        lone = np.where(inside, len(positives), len(negatives)) == 1
        folds = np.where(lone, -1, np.arange(len(rows)) % FOLDS)
        planes = np.array(
            [self._plane(vectors[folds != fold], inside[folds != fold]) for fold in range(FOLDS)]
        )
        weights = np.zeros(self._vectors.shape[1])
        weights[columns] = planes.mean(axis=0)
        unseen = self._vectors @ weights
        unseen[rows[~lone]] = (vectors @ planes.T)[~lone, folds[~lone]]
        return weights, unseen

    def _plane(self, vectors: sparse.csr_array, inside: Mask) -> Floats:
        balanced = np.where(inside, (~inside).sum() / inside.sum(), 1.0)
        return self._classifier.fit(vectors, inside, balanced)


def train(syllabus: Syllabus, classifier: Classifier) -> Model:
    """A model from the examples alone. Every topic of the tree needs one, or a descendant with one."""
    trainer = Trainer(syllabus, classifier)
    return trainer.model({topic: trainer.fit(topic) for topic in syllabus.tree.topics})
