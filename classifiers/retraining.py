"""A round of training: estimate which crawled pages are on each topic, choose archetypes, and fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from classifiers.archetypes import Archetype, ArchetypeOptions, choose
from classifiers.corpus import Corpus, TopicRows
from classifiers.features import Floats
from classifiers.linear import Classifier
from classifiers.model import Model, Quality, confidence
from classifiers.shares import ShareEstimate, estimate
from classifiers.training import MAX_TERMS, Fit, Trainer, margins
from classifiers.training_set import TrainingSet

_MIN_PAGES = 5  # from which a share is estimated
_ROUNDS = 5  # of self-training
_PAPER_TERMS = 2000
_MIN_EXAMPLES_TO_RATE, _MIN_PAGES_TO_RATE = 3, 20
_NO_ESTIMATE = ShareEstimate(np.ones(1), np.ones((1, 0)))


@dataclass(frozen=True)
class RetrainResult:
    model: Model
    archetypes: Mapping[str, Sequence[Archetype]]


def retrain(training_set: TrainingSet, classifier: Classifier, options: ArchetypeOptions) -> RetrainResult:
    """Always trains on the examples. Only the paper's way heeds earlier archetypes, whose errors add up."""
    return _Round(training_set, classifier, options).result()


class _Round:
    def __init__(self, training_set: TrainingSet, classifier: Classifier, options: ArchetypeOptions) -> None:
        self._set, self._classifier, self._options = training_set, classifier, options
        self._corpus = corpus = Corpus(training_set, text_only=options.as_in_paper)
        terms = _PAPER_TERMS if options.as_in_paper else MAX_TERMS
        self._trainer = Trainer(corpus, corpus.vectors, classifier, terms)
        self._rows = {topic: _with_enough_pages(corpus.of_topic(topic)) for topic in training_set.tree.topics}
        rounds = _ROUNDS if options.confident and not options.as_in_paper else 0
        self._estimates = {
            topic: estimate(corpus.sample(rows), rounds) if len(rows.crawled) else _NO_ESTIMATE
            for topic, rows in self._rows.items()
        }

    def result(self) -> RetrainResult:
        taught = [topic for topic, data in self._set.by_topic.items() if data.examples or data.query]
        chosen = choose(self._set, {topic: self._sureness(topic) for topic in taught}, self._options)
        pages = {topic: [archetype.page for archetype in archetypes] for topic, archetypes in chosen.items()}
        fits = {topic: self._fit(self._trainer, topic, pages) for topic in self._rows}
        model = Model(
            list(fits),
            self._corpus.space,
            sparse.hstack([fit.weights for fit in fits.values()], format="csr"),
            np.array([fit.offset for fit in fits.values()]),
            np.array([fit.border for fit in fits.values()]),
            self._held_out(list(fits.values())),
            {topic: quality for topic in taught if (quality := self._quality(topic, fits[topic]))},
            self._embedding_planes(pages),
        )
        return RetrainResult(model, chosen)

    def _fit(self, trainer: Trainer, topic: str, archetypes: Mapping[str, Sequence[int]]) -> Fit:
        pages = (page for below in self._set.tree.subtree(topic) for page in archetypes.get(below, ()))
        return trainer.fit(self._rows[topic], self._estimates[topic].probabilities, self._corpus.rows(pages))

    def _sureness(self, topic: str) -> dict[int, float]:
        """How surely each crawled page is on the topic. In the paper, that is the last SVM's confidence."""
        crawled, values = self._rows[topic].crawled, self._estimates[topic].probabilities
        if self._options.as_in_paper:
            earlier = {each: data.archetypes for each, data in self._set.by_topic.items()}
            fit = self._fit(self._trainer, topic, earlier)
            values = confidence(fit.scores[crawled] - fit.border)
        return {self._corpus.keys[row]: value for row, value in zip(crawled, values.tolist(), strict=True)}

    def _held_out(self, fits: Sequence[Fit]) -> dict[int, list[float]]:
        by_topic = self._set.by_topic.values()
        labelled = dict.fromkeys(key for data in by_topic for key in (*data.examples, *data.counterexamples))
        rows = self._corpus.rows(labelled)
        unseen = confidence(np.transpose([fit.scores[rows] - fit.border for fit in fits]))
        return dict(zip(labelled, unseen.round(3).tolist(), strict=True))

    def _quality(self, topic: str, fit: Fit) -> Quality | None:
        rows = self._rows[topic]
        if len(rows.examples) < _MIN_EXAMPLES_TO_RATE or len(rows.crawled) < _MIN_PAGES_TO_RATE:
            return None
        confidences = confidence(margins(self._corpus.vectors[rows.crawled], fit))
        return self._estimates[topic].quality(confidences >= self._set.by_topic[topic].threshold)

    def _embedding_planes(self, archetypes: Mapping[str, Sequence[int]]) -> Floats | None:
        if self._corpus.embeddings is None:
            return None
        trainer = Trainer(self._corpus, self._corpus.embeddings, self._classifier)
        fits = (self._fit(trainer, topic, archetypes) for topic in self._rows)
        return np.transpose([np.append(fit.weights.toarray(), fit.offset - fit.border) for fit in fits])


def _with_enough_pages(rows: TopicRows) -> TopicRows:
    return rows if len(rows.crawled) >= _MIN_PAGES else replace(rows, crawled=rows.crawled[:0])
