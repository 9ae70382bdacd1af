"""Classifying records, which are far shorter than the pages that the model has learned from."""

from collections.abc import Collection, Sequence
from functools import cache
from statistics import median

import numpy as np
from scipy.special import expit, logit

from bingo.learning.classifier import TopicClassifier, Verdict
from bingo.model.document import StoredDocument
from bingo.project import Project
from bingo.store import Db
from bingo.store.content import documents, topics
from classifiers.features import Floats
from classifiers.terms import Bag, analyzer_for
from classifiers.tree import lineage

_LENGTH_EXPONENT = 0.25
_MAX_BOOST = 2.0
_LISTED = 0.9  # the minimum confidence if the portal's own menu lists a record under the topic
_TINY = 1e-12


def examples(project: Project, topic: str | None = None) -> list[StoredDocument]:
    """The positive examples, of one topic or of all."""

    def load(db: Db) -> list[StoredDocument]:
        ids = [one.document_id for one in topics.labels(db) if one.positive and topic in (None, one.topic)]
        return list(documents.load(db, ids).values())

    return project.store.retry_transaction(load)


class RecordClassifier:
    def __init__(
        self, classifier: TopicClassifier, positives: Sequence[StoredDocument] | None = None
    ) -> None:
        """`positives` are used instead of the stored examples."""
        self.classifier = classifier
        pages = positives or examples(classifier.project)
        self._median_terms = median([len(classifier.project.bag(page)) for page in pages] or [1])

    def adopt(self, classifier: TopicClassifier) -> None:
        self.classifier = classifier

    def topic_score(self, batch: Sequence[StoredDocument], topic: str) -> float:
        """The records' mean score, scaled so that an empty text is 0 and the topic's decision boundary 1."""
        logits, blank = self._logits(batch)
        column = self.classifier.model.topics.index(topic)
        return float(1 - (logits[:, column] / blank[:, column]).mean())

    def classify(
        self, batch: Sequence[StoredDocument], listed_under: Sequence[Collection[int]]
    ) -> list[Verdict]:
        paths = self.classifier.model.topics
        rows = (dict(zip(paths, row, strict=True)) for row in expit(self._logits(batch)[0]).tolist())
        return [
            self.classifier.verdict(record, self._with_listing(row, ids))
            for record, row, ids in zip(batch, rows, listed_under, strict=True)
        ]

    def _logits(self, batch: Sequence[StoredDocument]) -> tuple[Floats, Floats]:
        """The logits of each record for each topic, and those of an empty text.

        A short text can match only some of a topic's terms, so its lead over the empty text is scaled up.
        """
        model, fallback = self.classifier.model, self.classifier.project.analyzer.language
        bag = cache(_bag)  # the project's cache is for pages
        logits, blank = _logit(model.confidences(batch, bag)), _logit(model.confidences(batch, lambda *_: {}))
        lengths = np.array([max(len(bag(record, record.language or fallback)), 1) for record in batch])
        boosts = np.clip((self._median_terms / lengths[:, None]) ** _LENGTH_EXPONENT, 1.0, _MAX_BOOST)
        return blank + boosts * (logits - blank), blank

    def _with_listing(self, confidences: dict[str, float], topic_ids: Collection[int]) -> dict[str, float]:
        tree = self.classifier.project.tree
        listed = [topic for topic in confidences if self.classifier.topic_ids[topic] in topic_ids]
        raised = {above for topic in listed for above in lineage(topic)}
        competitors = {
            other for topic in listed for other in confidences if tree.are_competitors(topic, other)
        }
        confidences |= {topic: min(confidences[topic], _LISTED / 2) for topic in competitors - raised}
        return confidences | {topic: _LISTED + (1 - _LISTED) * confidences[topic] for topic in raised}


def _bag(record: StoredDocument, language: str) -> Bag:
    return analyzer_for(language).bag(record.title, record.text)


def _logit(confidences: Floats) -> Floats:
    return np.asarray(logit(np.clip(confidences, _TINY, 1 - _TINY)))
