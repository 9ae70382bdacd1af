"""Training a calibrated classifier for each node of the topic tree."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from classifiers.features import FeatureSpace, Floats, Indices, best, mutual_information
from classifiers.linear import Classifier
from classifiers.model import Model
from classifiers.terms import Analyzer, Bag
from classifiers.tree import TopicTree, within

SELECTED_TERMS = 2000
FOLDS = 5
_UNLIKE_SHARE = 0.3
_LONE_EXAMPLE = 0.5  # with nothing to hold out: how an unseen example scores, against a seen one


@dataclass(frozen=True)
class Lesson:
    """What one topic is taught from, as keys of the syllabus's texts."""

    examples: Sequence[int] = ()
    counterexamples: Sequence[int] = ()
    query: int | None = None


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
    """One topic's hyperplane, and how its examples score when each is held out of the training."""

    weights: Floats
    offset: float
    held_out: Mapping[int, float]
    scores: Floats  # of the trainer's rows


class Trainer:
    def __init__(self, syllabus: Syllabus, classifier: Classifier) -> None:
        self.syllabus = syllabus
        self.classifier = classifier
        # The empty text belongs to no topic, so even a lone topic has something to differ from.
        bags = [*syllabus.texts.values(), *syllabus.background, {}]
        self.space = FeatureSpace.of(syllabus.analyzer, bags)
        self.vectors = self.space.vectors(bags)
        self._keys = list(syllabus.texts)
        self._rows = {key: row for row, key in enumerate(self._keys)}
        self._background = np.arange(len(self._keys), len(bags))

    def rows(self, keys: Iterable[int]) -> Indices:
        return np.array([self._rows[key] for key in dict.fromkeys(keys)], dtype=int)

    def model(self, fits: Mapping[str, Fit]) -> Model:
        columns = [sparse.csc_array(fit.weights[:, None]) for fit in fits.values()]
        offsets = np.array([fit.offset for fit in fits.values()])
        return Model(list(fits), self.space, sparse.hstack(columns, format="csr"), offsets)

    def fit(self, topic: str, archetypes: Iterable[int] = ()) -> Fit:
        below = self.syllabus.lessons_where(lambda other: within(other, topic))
        examples = self.rows(key for lesson in below for key in (*lesson.examples, lesson.query) if key)
        helpers = np.setdiff1d(self.rows(archetypes), examples)
        negatives = self._negatives(topic, np.concatenate([examples, helpers]))

        def hyperplane(kept: Indices) -> Floats:
            return self._hyperplane(np.concatenate([kept, helpers]), negatives)

        weights = hyperplane(examples)
        scores = self.vectors @ weights
        zero = scores[negatives].mean()
        unseen = (scores[examples] - zero) * _LONE_EXAMPLE
        if len(examples) > 1:
            for fold in range(min(FOLDS, len(examples))):
                out = np.arange(len(examples)) % FOLDS == fold
                fold_scores = self.vectors @ hyperplane(examples[~out])
                unseen[out] = fold_scores[examples[out]] - fold_scores[negatives].mean()
        unit = max(unseen.mean(), 0.1 * (scores[examples].mean() - zero), 1e-9)
        held_out = {self._keys[row]: float(score) for row, score in zip(examples, unseen / unit, strict=True)}
        return Fit(weights / unit, -zero / unit, held_out, (scores - zero) / unit)

    def _negatives(self, topic: str, positives: Indices) -> Indices:
        syllabus = self.syllabus
        above = syllabus.lessons_where(lambda other: within(topic, other))
        rivals = syllabus.lessons_where(lambda other: syllabus.tree.are_rivals(topic, other))
        given = [key for lesson in above for key in lesson.counterexamples]
        given += [key for lesson in rivals for key in lesson.examples]
        crawled = self.rows(syllabus.crawled)
        likeness = self.vectors[crawled] @ self.vectors[positives].mean(axis=0)
        unlike = crawled[best(-likeness, int(_UNLIKE_SHARE * len(crawled)))]
        return np.setdiff1d(np.concatenate([self.rows(given), unlike, self._background]), positives)

    def _hyperplane(self, positives: Indices, negatives: Indices) -> Floats:
        vectors = self.vectors[np.concatenate([positives, negatives])]
        inside = np.arange(vectors.shape[0]) < len(positives)
        columns = best(np.abs(mutual_information(vectors, inside)), SELECTED_TERMS)
        importance = np.where(inside, len(negatives) / len(positives), 1.0)
        weights = np.zeros(vectors.shape[1])
        weights[columns] = self.classifier.fit(vectors[:, columns], inside, importance)
        return weights


def train(syllabus: Syllabus, classifier: Classifier) -> Model:
    """A model from the examples alone. Every topic of the tree needs one, or a descendant with one."""
    trainer = Trainer(syllabus, classifier)
    return trainer.model({topic: trainer.fit(topic) for topic in syllabus.tree.topics})
