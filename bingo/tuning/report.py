"""What a topic has learned, how well, and what would help it most."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from heapq import nsmallest

from bingo.errors import InputError
from bingo.learning.classifier import TopicClassifier
from bingo.project import Project
from bingo.store import Db
from bingo.store.content import directory, documents, topics
from bingo.store.content.topics import Example, Origin
from bingo.tuning.quality import (
    Evaluator,
    TopicQuality,
    compatible_classifier,
    counterexamples_of,
    examples_of,
    held_out,
    held_out_topic,
)
from classifiers.model import Interval

_TERMS = 15
_LISTED = 10
_CANDIDATES = 100
_PAGES_LOOKED_AT = 5000
_REASONS = {
    Origin.SETTINGS: "given in bingo.toml",
    Origin.CORRECTION: "a correction",
    Origin.CONFIDENCE: "among the most confident",
    Origin.AUTHORITY: "among the best authorities",
}


@dataclass(frozen=True)
class ReportedPage:
    id: int
    url: str | None
    title: str
    value: float | None  # a confidence; for an authority, its authority
    note: str = ""


@dataclass(frozen=True)
class Report:
    topic: str
    threshold: float
    words: Sequence[str]
    precision: Interval | None
    recall: Interval | None
    confused_with: Mapping[str, int]
    examples: Sequence[ReportedPage]
    counterexamples: Sequence[ReportedPage]
    doubtful: Sequence[ReportedPage]
    archetypes: Sequence[ReportedPage]
    authorities: Sequence[ReportedPage]
    worth_labelling: Sequence[ReportedPage]


def report(classifier: TopicClassifier, topic: str) -> Report:
    if topic not in classifier.model.topics and topic in classifier.rules.topics:
        raise InputError(f"{topic} has nothing to learn, since its urls alone decide what is filed there.")
    if topic not in classifier.model.topics:
        raise InputError(f"Nothing has been learned about {topic}, since none of its examples could be used.")
    with classifier.project.store.transaction() as db:
        return _Assessment(db, classifier, topic).report()


def latest_report(project: Project, topic: str) -> Report | None:
    """From the stored model, without training."""
    classifier = compatible_classifier(project)
    return report(classifier, topic) if classifier and topic in classifier.model.topics else None


class _Assessment:
    def __init__(self, db: Db, classifier: TopicClassifier, topic: str) -> None:
        self._db, self._classifier, self._topic = db, classifier, topic
        self._threshold = classifier.thresholds[topic]
        self._labels = topics.labels(db)
        self._examples = examples_of(self._labels, topic)
        self._archetypes = examples_of(topics.labels(db, topics.ARCHETYPES), topic)
        self._relevance = documents.relevance(db, documents.recent(db, _PAGES_LOOKED_AT))

    def report(self) -> Report:
        measured = Evaluator(self._classifier, self._labels).quality(self._topic)
        archetypes = self._mentions(self._archetypes)
        return Report(
            topic=self._topic,
            threshold=self._threshold,
            words=self._words(),
            precision=measured.precision,
            recall=measured.recall,
            confused_with=self._confusion(measured),
            examples=self._mentions(self._examples),
            counterexamples=self._mentions(counterexamples_of(self._labels, self._topic)),
            doubtful=list(map(self._with_doubt, self._mentions(measured.missed))),
            archetypes=sorted(archetypes, key=lambda one: (one.note, -(one.value or 0))),
            authorities=self._authorities(),
            worth_labelling=self._worth_labelling(),
        )

    def _with_doubt(self, example: ReportedPage) -> ReportedPage:
        other = held_out_topic(self._classifier, example.id, self._topic)
        return replace(example, note=f"looks like {other}" if other else "unlike the other examples")

    def _authorities(self) -> list[ReportedPage]:
        topic_id = self._classifier.topic_ids[self._topic]
        cited = directory.best_pages(self._db, topic_id, _LISTED, by="authority")
        pages = directory.listings(self._db, cited)
        return [
            ReportedPage(page.id, page.url, page.title, page.authority) for page in pages if page.authority
        ]

    def _mentions(self, labels: Sequence[Example]) -> list[ReportedPage]:
        pages = {page.id: page for page in directory.listings(self._db, [one.document_id for one in labels])}
        mentions = []
        for one in labels:
            page = pages[one.document_id]
            value = held_out(self._classifier, page.id).get(self._topic, one.value)
            mentions.append(ReportedPage(page.id, page.url, page.title, value, _REASONS[one.origin]))
        return mentions

    def _words(self) -> list[str]:
        pages = documents.load(self._db, [one.document_id for one in [*self._examples, *self._archetypes]])
        project = self._classifier.project
        queries = "\n".join(topic.query for topic in project.settings.topic)
        spelled = project.analyzer.spellings(queries) | project.spellings(pages.values())
        return [spelled.get(term, term) for term in self._classifier.model.top_terms(self._topic, _TERMS)]

    def _confusion(self, measured: TopicQuality) -> dict[str, int]:
        """Counts labelled pages misfiled either way, and crawled pages that both topics would take."""
        classifier, topic = self._classifier, self._topic
        counts = Counter(held_out_topic(classifier, one.document_id, topic) or "" for one in measured.missed)
        counts.update(one.topic for one in measured.false_positives if one.positive)
        paths = {id_: path for path, id_ in classifier.topic_ids.items()}
        for relevance in self._relevance.values():
            confidences = {paths[id_]: value for id_, value in relevance.items() if id_ in paths}
            accepting = {path for path, value in confidences.items() if value >= classifier.thresholds[path]}
            counts.update(accepting if topic in accepting else ())
        competitors = [
            other
            for other in classifier.target_topics
            if classifier.project.tree.are_competitors(topic, other)
        ]
        return {other: count for other, count in counts.most_common() if other in competitors}

    def _worth_labelling(self) -> list[ReportedPage]:
        """The pages nearest to the threshold, whose labels would move the decision boundary most."""
        topic_id = self._classifier.topic_ids[self._topic]
        labelled, rows = {one.document_id for one in self._labels}, self._relevance.items()
        values = {id_: row[topic_id] for id_, row in rows if topic_id in row and id_ not in labelled}
        near = nsmallest(_CANDIDATES, values, key=lambda id_: abs(values[id_] - self._threshold))
        pages = documents.load(self._db, near).values()
        usable = [page.id for page in pages if not (page.barrier or page.withheld)]
        mentions = []
        for page in directory.listings(self._db, usable[:_LISTED]):
            note = f"filed under {page.topic}" if page.topic else "not filed"
            mentions.append(ReportedPage(page.id, page.url, page.title, values[page.id], note))
        return mentions
