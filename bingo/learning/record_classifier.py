"""Classifying records, by their text and by the menu options that list them."""

from collections.abc import Collection, Sequence

from bingo.learning.classifier import TopicClassifier, Verdict
from bingo.model.document import StoredDocument
from bingo.project import Project
from bingo.store import Db
from bingo.store.content import documents, topics
from classifiers.terms import Bag, analyzer_for
from classifiers.tree import lineage

_LISTED = 0.9  # the minimum confidence if the portal's own menu lists a record under the topic


def examples(project: Project, topic: str | None = None) -> list[StoredDocument]:
    """The positive examples, of one topic or of all."""

    def load(db: Db) -> list[StoredDocument]:
        ids = [one.document_id for one in topics.labels(db) if one.positive and topic in (None, one.topic)]
        return list(documents.load(db, ids).values())

    return project.store.retry_transaction(load)


class RecordClassifier:
    def __init__(self, classifier: TopicClassifier) -> None:
        self.classifier = classifier

    def adopt(self, classifier: TopicClassifier) -> None:
        self.classifier = classifier

    def topic_score(self, batch: Sequence[StoredDocument], topic: str) -> float:
        """The records' mean score, scaled so that an empty text is 0 and the topic's decision boundary 1."""
        model = self.classifier.model
        margins, blank = model.margins(batch, _bag), model.margins(batch, lambda *_: {})
        return float(1 - (margins / blank)[:, model.topics.index(topic)].mean())

    def classify(
        self, batch: Sequence[StoredDocument], listed_under: Sequence[Collection[int]]
    ) -> list[Verdict]:
        rows = self.classifier.confidences(batch, _bag)  # the project's cache of bags is for pages
        return [
            self.classifier.verdict(record, self._with_listing(row, ids))
            for record, row, ids in zip(batch, rows, listed_under, strict=True)
        ]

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
