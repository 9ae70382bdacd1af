"""Judging documents with the current model, and filing them in the directory."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from bingo.project import Project
from bingo.store import Db, directory, documents, index, models, topics
from bingo.store.directory import Shelving
from bingo.store.documents import Stored, Withheld
from bingo.store.topics import Example, Origin
from classifiers.model import Model
from classifiers.tree import Filing, lineage, within

_NEGLIGIBLE = 0.01
_TITLE_WEIGHT = 3


@dataclass(frozen=True)
class Verdict:
    filings: Sequence[Filing]  # one at most in each hierarchy, the most confident first
    confidences: Mapping[str, float]


class Filer:
    def __init__(self, project: Project, version: models.Version, model: Model) -> None:
        self.project = project
        self.version = version
        self.model = model
        own = {topic.path: topic.threshold for topic in project.settings.topic}
        self.thresholds = {
            topic: next(
                filter(None, map(own.get, reversed(lineage(topic)))), project.settings.learning.threshold
            )
            for topic in project.tree.topics
        }
        self._taught: dict[int, list[Example]] = defaultdict(list)
        with project.store.transaction() as db:
            self.topic_ids = topics.ids(db)
            for example in topics.taught(db):
                self._taught[example.document_id].append(example)

    @classmethod
    def stored(cls, project: Project, version: models.Version) -> Self:
        with project.store.transaction() as db:
            return cls(project, version, Model.from_bytes(models.data(db, version)))

    @classmethod
    def latest(cls, project: Project) -> Self | None:
        version = project.store.insist(models.latest)
        return cls.stored(project, version) if version else None

    @cached_property
    def sought(self) -> list[str]:
        """The topics that a crawl looks for: all but the parents that only hold their children together."""
        taught = {one.topic for said in self._taught.values() for one in said if one.positive}
        taught |= {topic.path for topic in self.project.settings.topic if topic.query}
        return [topic for topic in self.model.topics if topic in taught]

    def judge(self, batch: Sequence[Stored]) -> list[Verdict]:
        bags = [self.project.bag(document.title, document.text) for document in batch]
        rows = self.model.confidences(bags).tolist()
        return [
            self.verdict(document, dict(zip(self.model.topics, row, strict=True)))
            for document, row in zip(batch, rows, strict=True)
        ]

    def verdict(
        self, document: Stored, confidences: Mapping[str, float], late: Sequence[Example] = ()
    ) -> Verdict:
        """Where a document with these confidences belongs. What the user has said of it comes first."""
        if document.barrier or document.withheld is Withheld.COPY:
            return Verdict([], dict.fromkeys(confidences, 0.0))
        tree, confidences = self.project.tree, dict(confidences)
        for example in (*self.said_of(document.id), *late):
            if example.positive:
                rivals = [topic for topic in confidences if tree.are_rivals(topic, example.topic)]
                confidences |= dict.fromkeys(rivals, 0.0) | dict.fromkeys(lineage(example.topic), 1.0)
            else:
                confidences |= {topic: 0.0 for topic in confidences if within(topic, example.topic)}
        newly_sought = [one.topic for one in late if one.positive]
        return Verdict([] if document.withheld else self.filings(confidences, newly_sought), confidences)

    def filings(self, confidences: Mapping[str, float], also_sought: Sequence[str] = ()) -> list[Filing]:
        if self.project.settings.crawl.strategy == "paper":
            return self.project.tree.file(confidences, self.thresholds, look_ahead=False)
        # A parent without examples of its own would only collect its children's near misses.
        sought = {*self.sought, *also_sought}
        taught = {topic: value for topic, value in confidences.items() if topic in sought}
        return self.project.tree.file(taught, self.thresholds, look_ahead=True)

    def said_of(self, document_id: int) -> list[Example]:
        """Corrections come last, as the last word."""
        return sorted(self._taught.get(document_id, []), key=lambda one: one.origin is Origin.CORRECTION)

    def file(
        self, db: Db, batch: Sequence[Stored], verdicts: Sequence[Verdict], *, reindex: bool = True
    ) -> None:
        """Replace the filings of stored documents. Without `reindex`, their indexed terms still hold."""
        ids = [document.id for document in batch]
        late = self._late_corrections(db, ids)
        judged = [
            (d, self.verdict(d, v.confidences, late[d.id]) if d.id in late else v)
            for d, v in zip(batch, verdicts, strict=True)
        ]
        directory.refile(db, ids, [self._shelving(d, filing) for d, v in judged for filing in v.filings])
        documents.note_relevance(db, {d.id: self._relevance(v) for d, v in judged}, self.version.id)
        filed = {document.id: document for document, verdict in judged if verdict.filings}
        kept = set() if reindex else index.indexed(db, filed)
        index.remove(db, set(ids) - set(filed))
        index.add(db, [index_entry(self.project, d) for d in filed.values() if d.id not in kept])

    def note_relevance(self, db: Db, batch: Sequence[Stored], verdicts: Sequence[Verdict]) -> None:
        """Keep the confidences for the frontier's sake, and leave the filings as they are."""
        documents.note_relevance(db, {d.id: self._relevance(v) for d, v in zip(batch, verdicts, strict=True)})

    def _late_corrections(self, db: Db, ids: Sequence[int]) -> dict[int, list[Example]]:
        """By document, those that were made after this filer, as they may be during a crawl."""
        late = defaultdict(list)
        for one in topics.corrections(db, ids):
            if one.topic in self.topic_ids and one not in self._taught.get(one.document_id, ()):
                late[one.document_id].append(one)
        return late

    def _shelving(self, document: Stored, filing: Filing) -> Shelving:
        hierarchy_id = self.topic_ids.get(self.project.tree.hierarchy(filing.topic), 0)
        return Shelving(document.id, hierarchy_id, self.topic_ids[filing.topic], filing.confidence)

    def _relevance(self, verdict: Verdict) -> dict[int, float]:
        telling = verdict.confidences.items()
        return {self.topic_ids[topic]: round(value, 3) for topic, value in telling if value >= _NEGLIGIBLE}


def withdraw(db: Db, id_: int, why: Withheld, original_id: int | None = None) -> None:
    """Take a page out of the directory, and keep it out of every refiling."""
    documents.withhold(db, id_, why, original_id)
    directory.refile(db, [id_], [])
    index.remove(db, [id_])


def index_entry(project: Project, document: Stored) -> index.Entry:
    analyzer = project.analyzer
    terms = [*analyzer.terms(document.title), index.GAP] * _TITLE_WEIGHT + project.terms(document.text)
    if analyzer.has_compounds:
        terms += [index.GAP, *(tail for term in dict.fromkeys(terms) for tail in analyzer.tails(term))]
    return index.Entry(document.id, document.title, document.text, terms)
