"""What a topic has learned, how well, and what would help it most."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from heapq import nsmallest

from bingo.errors import InputError
from bingo.filing import Filer
from bingo.project import Project
from bingo.store import Db, directory, documents, models, topics
from bingo.store.topics import Example, Origin
from classifiers.tree import within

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
    """Precision and recall are over the labelled pages, each judged by folds that did not train on it."""

    topic: str
    threshold: float
    words: Sequence[str]
    precision: float | None  # None without labelled pages outside the topic
    recall: float | None  # None with fewer than two examples
    confused_with: Mapping[str, int]
    examples: Sequence[Mention]
    counterexamples: Sequence[Mention]
    doubtful: Sequence[Mention]
    archetypes: Sequence[Mention]
    authorities: Sequence[Mention]
    worth_labelling: Sequence[Mention]


def report(filer: Filer, topic: str) -> Report:
    if topic not in filer.model.topics:
        raise InputError(f"Nothing has been learned about {topic}, since none of its examples could be used.")
    with filer.project.store.transaction() as db:
        return _Assessment(db, filer, topic).report()


def latest_report(project: Project, topic: str) -> Report | None:
    """From the stored model, without training. None if that does not know today's tree."""
    with project.store.transaction() as db:
        version = models.latest(db)
    filer = version and Filer.stored(project, version)
    if (
        filer
        and topic in filer.model.topics
        and {*filer.model.topics} <= {*filer.topic_ids} <= {*project.tree.topics}
    ):
        return report(filer, topic)
    return None


class _Assessment:
    def __init__(self, db: Db, filer: Filer, topic: str) -> None:
        self._db, self._filer, self._topic = db, filer, topic
        self._tree = filer.project.tree
        self._taught = taught = topics.taught(db)
        self._examples = [one for one in taught if one.positive and within(one.topic, topic)]
        self._counterexamples = [one for one in taught if not one.positive and within(topic, one.topic)]
        own = {one.document_id for one in self._examples}
        rivals = [one for one in taught if one.positive and self._tree.are_rivals(topic, one.topic)]
        self._outsiders = {
            one.document_id: one for one in [*self._counterexamples, *rivals] if one.document_id not in own
        }
        self._archetypes = [one for one in topics.taught(db, topics.ARCHETYPES) if within(one.topic, topic)]
        self._relevance = documents.relevance(db, documents.recent(db, _PAGES_LOOKED_AT))

    def report(self) -> Report:
        learned = [one for one in self._examples if one.document_id in self._filer.model.held_out]
        missed = [one for one in learned if not self._is_inside(one.document_id)]
        strays = [one for one in self._outsiders.values() if self._is_inside(one.document_id)]
        found, measurable = len(learned) - len(missed), len(learned) > 1
        cited = directory.best_pages(self._db, self._filer.topic_ids[self._topic], _LISTED, by="authority")
        return Report(
            self._topic,
            self._filer.thresholds[self._topic],
            self._words(),
            found / (found + len(strays)) if measurable and self._outsiders and (found or strays) else None,
            found / len(learned) if measurable else None,
            self._confusion(missed, strays),
            self._mentions(self._examples),
            self._mentions(self._counterexamples),
            [self._doubt(mention, one) for mention, one in zip(self._mentions(missed), missed, strict=True)],
            sorted(
                self._mentions(self._archetypes), key=lambda mention: (mention.note, -(mention.value or 0))
            ),
            [
                Mention(p.id, p.url, p.title, p.authority)
                for p in directory.listings(self._db, cited)
                if p.authority
            ],
            self._worth_labelling(),
        )

    def _unseen(self, page: int) -> dict[str, float]:
        model = self._filer.model
        return dict(zip(model.topics, model.held_out.get(page, ()), strict=False))

    def _unseen_topic(self, page: int) -> str | None:
        """Where a labelled page would be filed in this hierarchy, had it not been taught."""
        filed = (filing.topic for filing in self._filer.filings(self._unseen(page)))
        return next((t for t in filed if self._tree.hierarchy(t) == self._tree.hierarchy(self._topic)), None)

    def _is_inside(self, page: int) -> bool:
        return within(self._unseen_topic(page) or "", self._topic)

    def _doubt(self, mention: Mention, example: Example) -> Mention:
        other = self._unseen_topic(example.document_id)
        return replace(mention, note=f"looks like {other}" if other else "unlike the other examples")

    def _mentions(self, lessons: Sequence[Example]) -> list[Mention]:
        pages = {page.id: page for page in directory.listings(self._db, [one.document_id for one in lessons])}
        return [
            Mention(
                one.document_id,
                pages[one.document_id].url,
                pages[one.document_id].title,
                self._unseen(one.document_id).get(self._topic, one.value),
                _REASONS[one.origin],
            )
            for one in lessons
        ]

    def _words(self) -> list[str]:
        pages = documents.load(self._db, [one.document_id for one in [*self._examples, *self._archetypes]])
        queries = [topic.query for topic in self._filer.project.settings.topic]
        text = "\n".join([*queries, *(f"{page.title}\n{page.text}" for page in pages.values())])
        spelled = self._filer.project.analyzer.spellings(text)
        return [spelled.get(term, term) for term in self._filer.model.telling_terms(self._topic, _TERMS)]

    def _confusion(self, missed: Sequence[Example], strays: Sequence[Example]) -> dict[str, int]:
        """Labelled pages that go astray either way, and crawled pages that both topics would take."""
        filer = self._filer
        counts = Counter(self._unseen_topic(one.document_id) or "" for one in missed)
        counts.update(one.topic for one in strays if one.positive)
        paths = {id_: path for path, id_ in filer.topic_ids.items()}
        for relevance in self._relevance.values():
            takers = {
                paths[t]
                for t, value in relevance.items()
                if t in paths and value >= filer.thresholds[paths[t]]
            }
            counts.update(takers if self._topic in takers else ())
        rivals = [other for other in filer.sought if self._tree.are_rivals(self._topic, other)]
        return {other: count for other, count in counts.most_common() if other in rivals}

    def _worth_labelling(self) -> list[Mention]:
        """The pages nearest to the threshold: an answer on those moves the border most."""
        topic_id, threshold = self._filer.topic_ids[self._topic], self._filer.thresholds[self._topic]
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
