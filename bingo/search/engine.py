"""From a query to its hits."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from bingo.model.records import field_text
from bingo.project import Project
from bingo.search import counting, plan, syntax
from bingo.search.plan import SearchPlan
from bingo.search.query import Query, QueryError
from bingo.search.retrievers import Retriever
from bingo.search.retrievers.signals import SignalRetriever, signal_scores
from bingo.search.retrievers.words import WordRetriever
from bingo.search.snippets import Matcher, highlights, snippet
from bingo.store import Db
from bingo.store.search import details, queries
from bingo.store.search.details import Document
from bingo.store.search.fulltext import Words

DEPTH = 1000  # how many of the best matches can be paged through
MAX_HITS = 10_000


@dataclass(frozen=True)
class Hit:
    document: Document
    snippet: str
    highlights: Sequence[tuple[int, int]]  # where the search words are in the snippet, as slices
    score: float


@dataclass(frozen=True)
class Results:
    hits: Sequence[Hit]
    total: int
    more: bool = False  # counting stopped at `total`, and there are more
    _ids: Collection[int] = field(default=(), repr=False)  # of all matches of the words


def search(project: Project, query: Query, limit: int = 10, offset: int = 0) -> Results:
    _check_page(query, limit, offset)
    with project.store.transaction() as db:
        planned = plan.make(project, db, query)
        if query.has_words and not planned.readings:
            return Results([], 0)
        if not planned.readings:
            ids = queries.listed(db, planned.filters, planned.signals, offset, limit)
            hits = _hits(project, db, planned, signal_scores(db, planned, ids))
            return Results(hits, counting.total(project, db, planned.filters))
        retriever, depth = _retriever(project, planned), max(DEPTH, offset + limit)
        found = retriever.candidates(db, depth + 1)
        ids = _without_duplicate_records(db, found[:depth], planned.filters.other_than)
        scores = retriever.scores(db, ids, slice(offset, offset + limit))
        return Results(_hits(project, db, planned, scores), len(ids), len(found) > depth, ids)


def _retriever(project: Project, planned: SearchPlan) -> Retriever:
    return WordRetriever(planned, project.store) if planned.text_weights else SignalRetriever(planned)


def topic_counts(project: Project, query: Query, results: Results | None = None) -> dict[str, int]:
    """Counts for a query's filters, or for the `results` of its words. Empty if those were too many."""
    with project.store.transaction() as db:
        if results and query.has_words:
            return {} if results.more else counting.by_topic(project, db, results._ids)
        return counting.by_topic(project, db, plan.make(project, db, query).filters)


def _check_page(query: Query, limit: int, offset: int) -> None:
    if not (1 <= limit <= MAX_HITS and 0 <= offset < 2**31):
        raise QueryError("Ask for 1 to {limit} hits, from an offset of 0 or more.", limit=MAX_HITS)
    if query.has_words and offset >= DEPTH:
        raise QueryError("Only the best {limit} hits can be paged through. Narrow the search.", limit=DEPTH)


def _without_duplicate_records(db: Db, ids: Sequence[int], other_than: int | None) -> list[int]:
    """A record is left out where the page that it points to is a hit too."""
    shown = {*ids, other_than}
    duplicates = {record for record, page in details.record_pages(db, ids).items() if page in shown}
    return [id_ for id_ in ids if id_ not in duplicates]


def _hits(project: Project, db: Db, planned: SearchPlan, scores: Mapping[int, float]) -> list[Hit]:
    readings = {words.language: words for words in planned.readings}

    @cache
    def matcher(language: str) -> Matcher:
        return syntax.matcher(readings.get(language, Words()), plan.analyzer_of(project, language))

    found = details.load(db, scores)
    return [hit(one, matcher(plan.indexed_language(project, one)), scores[one.id]) for one in found]


def hit(document: Document, matcher: Matcher, score: float) -> Hit:
    prose = field_text(document.fields.get("snippet")) if document.kind == "record" else ""
    text = prose or document._whole_text.removeprefix(f"{document.title}\n")
    passage = snippet(text, matcher, document._max_snippet)
    return Hit(document, passage, highlights(passage, matcher), score)
