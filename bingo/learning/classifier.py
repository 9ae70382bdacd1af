"""Deciding which topics a document belongs to, by the current model and the user's corrections."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from bingo.errors import BingoError
from bingo.model.document import DocumentKind, StoredDocument, Withheld
from bingo.project import Project
from bingo.project.embeddings import embedder
from bingo.store import Db
from bingo.store.content import models, rejections, topics
from bingo.store.content.topics import Example, Origin
from classifiers.embeddings import page_text
from classifiers.model import confidence
from classifiers.multilingual import MultilingualModel
from classifiers.terms import Bag
from classifiers.tree import Filing, lineage, within

_RECORD_BOOST_POWER = 1.3  # borders are learned from pages, and most records are far shorter


@dataclass(frozen=True)
class Verdict:
    filings: Sequence[Filing]  # one at most in each hierarchy, the most confident first
    confidences: Mapping[str, float]


@dataclass(frozen=True)
class UserLabels:
    """The user's examples, corrections and rejections, as stored."""

    topic_ids: Mapping[str, int]
    examples: Sequence[Example]
    rejected: Set[int]  # from all topics

    @classmethod
    def read(cls, db: Db) -> Self:
        return cls(topics.ids(db), topics.labels(db), rejections.ids(db))


class DamagedModelError(BingoError):
    def __init__(self) -> None:
        tip = "`bingo retrain`, or the next crawl, replaces it."
        super().__init__("The stored model is damaged.", tip=tip)


class TopicClassifier:
    def __init__(
        self,
        project: Project,
        version: models.ModelVersion,
        model: MultilingualModel,
        labels: UserLabels | None = None,
    ) -> None:
        self.project = project
        self.version = version
        self.model = model
        self.thresholds, self.rules = project.settings.thresholds, project.settings.rules
        self._examples: dict[int, list[Example]] = defaultdict(list)
        labels = labels or project.store.retry_transaction(UserLabels.read)
        self.topic_ids, self.rejected = labels.topic_ids, labels.rejected
        for example in labels.examples:
            self._examples[example.document_id].append(example)

    @classmethod
    def stored(cls, project: Project, version: models.ModelVersion) -> Self:
        data = project.store.retry_transaction(lambda db: models.data(db, version))
        try:
            model = MultilingualModel.from_bytes(data)
        except MemoryError:
            raise
        except Exception as error:  # zipfile, zlib, NumPy and JSON each have their own
            raise DamagedModelError from error
        return cls(project, version, model)

    @classmethod
    def latest(cls, project: Project) -> Self | None:
        version = project.store.retry_transaction(models.latest)
        return cls.stored(project, version) if version else None

    @cached_property
    def learned_topics(self) -> list[str]:
        """Those with examples or a query of their own."""
        labelled = {one.topic for examples in self._examples.values() for one in examples if one.positive}
        labelled |= {topic.path for topic in self.project.settings.topic if topic.query}
        return [topic for topic in self.model.topics if topic in labelled]

    @cached_property
    def target_topics(self) -> list[str]:
        """The topics that a crawl looks for: the learned ones, followed by those that have only a rule."""
        return list(dict.fromkeys([*self.learned_topics, *self.rules.topics]))

    @cached_property
    def bounds(self) -> dict[str, list[str]]:
        """For each topic in or below one that has only `urls`, the topics whose rules admit a page."""
        given = (topic for topic in self.project.settings.topic if topic.urls)
        bounding = [topic.path for topic in given if not (topic.examples or topic.query)]
        below = {topic for above in bounding for topic in self.project.tree.subtree(above)}
        return {topic: [above for above in self.rules.topics if within(topic, above)] for topic in below}

    def classify(self, batch: Sequence[StoredDocument]) -> list[Verdict]:
        rows = self.confidences(batch, self.project.bag)
        return [self.verdict(document, row) for document, row in zip(batch, rows, strict=True)]

    def confidences(
        self, batch: Sequence[StoredDocument], bag: Callable[[StoredDocument, str], Bag]
    ) -> list[dict[str, float]]:
        """The model's alone. A batch has either pages or records."""
        power = _RECORD_BOOST_POWER if batch and batch[0].kind is DocumentKind.RECORD else 1
        model = embedder(self.project) if self.model.uses_embeddings and batch else None
        embeddings = model.vectors([page_text(one.title, one.text) for one in batch]) if model else None
        rows = confidence(self.model.margins(batch, bag, embeddings, power)).tolist()
        return [dict(zip(self.model.topics, row, strict=True)) for row in rows]

    def verdict(
        self, document: StoredDocument, confidences: Mapping[str, float], late: Sequence[Example] = ()
    ) -> Verdict:
        """Where a document with these confidences belongs. Rules override the model, and labels both."""
        confidences = dict.fromkeys(self.rules.topics, 0.0) | dict(confidences)
        if document.barrier or document.withheld is Withheld.COPY:
            return Verdict([], dict.fromkeys(confidences, 0.0))
        if self.rules:
            confidences = self._by_rules(document.url, confidences)
        for example in (*self.labels_of(document.id), *late):
            if example.positive:
                confidences = self._assigned(example.topic, confidences)
            else:
                confidences |= {topic: 0.0 for topic in confidences if within(topic, example.topic)}
        newly_labelled = [one.topic for one in late if one.positive]
        is_out = document.withheld or (document.id in self.rejected and not newly_labelled)
        return Verdict([] if is_out else self.filings(confidences, newly_labelled), confidences)

    def _by_rules(self, url: str | None, confidences: dict[str, float]) -> dict[str, float]:
        fitting = {rule.topic for rule in self.rules.fitting(url)}
        outside = [topic for topic, admitting in self.bounds.items() if fitting.isdisjoint(admitting)]
        unlearned = [topic for topic in self.rules.topics if topic not in self.learned_topics]
        confidences |= {topic: 0.0 for topic in (*outside, *unlearned) if topic in confidences}
        for rule in self.rules.deciding(url, self.project.tree):
            confidences = self._assigned(rule.topic, confidences)
        return confidences

    def _assigned(self, topic: str, confidences: dict[str, float]) -> dict[str, float]:
        competitors = [other for other in confidences if self.project.tree.are_competitors(other, topic)]
        return confidences | dict.fromkeys(competitors, 0.0) | dict.fromkeys(lineage(topic), 1.0)

    def filings(self, confidences: Mapping[str, float], extra_topics: Sequence[str] = ()) -> list[Filing]:
        if self.project.settings.crawl.strategy == "paper":
            return self.project.tree.file(confidences, self.thresholds, look_ahead=False)
        # A parent without examples of its own would only collect its children's near misses.
        sought = {*self.target_topics, *extra_topics}
        candidates = {topic: value for topic, value in confidences.items() if topic in sought}
        return self.project.tree.file(candidates, self.thresholds, look_ahead=True)

    def labels_of(self, document_id: int) -> list[Example]:
        """Corrections come last, so that they override the settings."""
        return sorted(self._examples.get(document_id, []), key=lambda one: one.origin is Origin.CORRECTION)

    def late_corrections(self, db: Db, ids: Sequence[int]) -> dict[int, list[Example]]:
        """By document, the corrections made since this classifier was loaded, as during a crawl."""
        late = defaultdict(list)
        for one in topics.corrections(db, ids):
            if one.topic in self.topic_ids and one not in self._examples.get(one.document_id, ()):
                late[one.document_id].append(one)
        return late
