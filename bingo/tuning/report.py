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
    Assessor,
    Quality,
    counterexamples_of,
    examples_of,
    fitting_classifier,
    held_out,
    held_out_topic,
)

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
class Mention:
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
    precision: float | None
    recall: float | None
    confused_with: Mapping[str, int]
    examples: Sequence[Mention]
    counterexamples: Sequence[Mention]
    doubtful: Sequence[Mention]
    archetypes: Sequence[Mention]
    authorities: Sequence[Mention]
    worth_labelling: Sequence[Mention]


def report(classifier: TopicClassifier, topic: str) -> Report:
    if topic not in classifier.model.topics:
        raise InputError(f"Nothing has been learned about {topic}, since none of its examples could be used.")
    with classifier.project.store.transaction() as db:
        return _Assessment(db, classifier, topic).report()


def latest_report(project: Project, topic: str) -> Report | None:
    """From the stored model, without training."""
    classifier = fitting_classifier(project)
    return report(classifier, topic) if classifier and topic in classifier.model.topics else None


class _Assessment:
    def __init__(self, db: Db, classifier: TopicClassifier, topic: str) -> None:
        self._db, self._classifier, self._topic = db, classifier, topic
        self._taught = topics.taught(db)
        self._examples = examples_of(self._taught, topic)
        self._archetypes = examples_of(topics.taught(db, topics.ARCHETYPES), topic)
        self._relevance = documents.relevance(db, documents.recent(db, _PAGES_LOOKED_AT))

    def report(self) -> Report:
        measured = Assessor(self._classifier, self._taught).quality(self._topic)
        return Report(
            topic=self._topic,
            threshold=self._classifier.thresholds[self._topic],
            words=self._words(),
            precision=measured.precision,
            recall=measured.recall,
            confused_with=self._confusion(measured),
            examples=self._mentions(self._examples),
            counterexamples=self._mentions(counterexamples_of(self._taught, self._topic)),
            doubtful=list(map(self._doubt, self._mentions(measured.missed))),
            archetypes=sorted(
                self._mentions(self._archetypes), key=lambda one: (one.note, -(one.value or 0))
            ),
            authorities=self._authorities(),
            worth_labelling=self._worth_labelling(),
        )

    def _doubt(self, example: Mention) -> Mention:
        other = held_out_topic(self._classifier, example.id, self._topic)
        return replace(example, note=f"looks like {other}" if other else "unlike the other examples")

    def _authorities(self) -> list[Mention]:
        cited = directory.best_pages(
            self._db, self._classifier.topic_ids[self._topic], _LISTED, by="authority"
        )
        pages = directory.listings(self._db, cited)
        return [Mention(page.id, page.url, page.title, page.authority) for page in pages if page.authority]

    def _mentions(self, lessons: Sequence[Example]) -> list[Mention]:
        pages = {page.id: page for page in directory.listings(self._db, [one.document_id for one in lessons])}
        return [
            Mention(
                one.document_id,
                pages[one.document_id].url,
                pages[one.document_id].title,
                held_out(self._classifier, one.document_id).get(self._topic, one.value),
                _REASONS[one.origin],
            )
            for one in lessons
        ]

    def _words(self) -> list[str]:
        pages = documents.load(self._db, [one.document_id for one in [*self._examples, *self._archetypes]])
        queries = [topic.query for topic in self._classifier.project.settings.topic]
        text = "\n".join([*queries, *(f"{page.title}\n{page.text}" for page in pages.values())])
        spelled = self._classifier.project.analyzer.spellings(text)
        return [spelled.get(term, term) for term in self._classifier.model.telling_terms(self._topic, _TERMS)]

    def _confusion(self, measured: Quality) -> dict[str, int]:
        """Counts labelled pages misfiled either way, and crawled pages that both topics would take."""
        classifier = self._classifier
        counts = Counter(
            held_out_topic(classifier, one.document_id, self._topic) or "" for one in measured.missed
        )
        counts.update(one.topic for one in measured.strays if one.positive)
        paths = {id_: path for path, id_ in classifier.topic_ids.items()}
        for relevance in self._relevance.values():
            takers = {
                paths[t]
                for t, value in relevance.items()
                if t in paths and value >= classifier.thresholds[paths[t]]
            }
            counts.update(takers if self._topic in takers else ())
        rivals = [
            other for other in classifier.sought if classifier.project.tree.are_rivals(self._topic, other)
        ]
        return {other: count for other, count in counts.most_common() if other in rivals}

    def _worth_labelling(self) -> list[Mention]:
        """The pages nearest to the threshold, whose labels would move the decision boundary most."""
        topic_id, threshold = (
            self._classifier.topic_ids[self._topic],
            self._classifier.thresholds[self._topic],
        )
        labelled = {one.document_id for one in self._taught}
        open_ = {
            id_: row[topic_id]
            for id_, row in self._relevance.items()
            if topic_id in row and id_ not in labelled
        }
        near = documents.load(
            self._db, nsmallest(_CANDIDATES, open_, key=lambda n: abs(open_[n] - threshold))
        )
        nearest = [page.id for page in near.values() if not (page.barrier or page.withheld)][:_LISTED]
        return [
            Mention(
                page.id,
                page.url,
                page.title,
                open_[page.id],
                f"filed under {page.topic}" if page.topic else "not filed",
            )
            for page in directory.listings(self._db, nearest)
        ]
