"""From a query to its hits.

The database narrows the directory to the best `DEPTH` matches by a rough score. Those on the page
asked for are then scored exactly, a tier at a time, so that paging repeats nothing and skips nothing.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from bingo.project import Project
from bingo.search import counting, plan, syntax
from bingo.search.fields import text_of
from bingo.search.plan import SearchPlan
from bingo.search.query import Query, QueryError
from bingo.search.relevance import Relevance, term_statistics
from bingo.search.snippets import Matcher, highlights, snippet
from bingo.store import Db
from bingo.store.search import details, index, queries
from bingo.store.search.details import Document

DEPTH = 1000
MOST_HITS = 10_000

_TIER = 100
_FINE_TIER = 20  # where the rough order is BM25 already


@dataclass(frozen=True)
class Hit:
    document: Document
    snippet: str
    highlights: Sequence[tuple[int, int]]  # where the snippet has the words, as slices
    score: float


@dataclass(frozen=True)
class Results:
    hits: Sequence[Hit]
    total: int
    more: bool = False  # than `total`, where counting has stopped
    _ids: Collection[int] = field(default=(), repr=False)  # of all matches of the words


def search(project: Project, query: Query, limit: int = 10, offset: int = 0) -> Results:
    _check_stretch(query, limit, offset)
    with project.store.transaction() as db:
        asked = plan.make(project, db, query)
        if query.has_words and not asked.words:
            return Results([], 0)
        if not asked.words:
            ids = queries.listed(db, asked.filters, asked.standing, offset, limit)
            hits = _hits(project, db, asked, _standings(db, asked, ids))
            return Results(hits, counting.total(project, db, asked.filters))
        rough, more = _candidates(db, asked, max(DEPTH, offset + limit))
        if asked.text_weights:
            scores = _rescored(project, db, asked, rough, slice(offset, offset + limit))
        else:
            scores = _standings(db, asked, rough[offset : offset + limit])
        return Results(_hits(project, db, asked, scores), len(rough), more, rough)


def topic_counts(project: Project, query: Query, results: Results | None = None) -> dict[str, int]:
    """Of a query's filters, or of the `results` of its words. Empty where those were too many to count."""
    with project.store.transaction() as db:
        if results and query.has_words:
            return {} if results.more else counting.by_topic(project, db, results._ids)
        return counting.by_topic(project, db, plan.make(project, db, query).filters)


def _check_stretch(query: Query, limit: int, offset: int) -> None:
    if not (1 <= limit <= MOST_HITS and 0 <= offset < 2**31):
        raise QueryError("Ask for 1 to {limit} hits, from an offset of 0 or more.", limit=MOST_HITS)
    if query.has_words and offset >= DEPTH:
        raise QueryError("Only the best {limit} hits can be paged through. Narrow the search.", limit=DEPTH)


def _candidates(db: Db, asked: SearchPlan, depth: int) -> tuple[list[int], bool]:
    """The matches in their rough order, and whether there are more. A record gives way to its page."""
    if asked.text_weights:
        found = queries.by_text(db, asked.words, asked.filters, depth + 1)
        ids = _blended(db, asked, found)
    else:
        ids = queries.by_signals(db, asked.words, asked.filters, asked.standing, depth + 1)
    shown = {*ids[:depth], asked.filters.other_than}
    twins = {record for record, page in details.twins(db, ids).items() if page in shown}
    return [id_ for id_ in ids[:depth] if id_ not in twins], len(ids) > depth


def _blended(db: Db, asked: SearchPlan, found: Mapping[int, float]) -> list[int]:
    share = sum(asked.text_weights.values()) / (max(found.values(), default=0) or 1)
    standings = _standings(db, asked, list(found))
    return sorted(standings, key=lambda id_: (-standings[id_] - share * found[id_], id_))


def _rescored(
    project: Project, db: Db, asked: SearchPlan, rough: list[int], stretch: slice
) -> dict[int, float]:
    relevance = Relevance(asked.words, term_statistics(project.store, db), asked.stress)
    measures = [(getattr(relevance, name), weight) for name, weight in asked.text_weights.items()]
    size = _FINE_TIER if queries.has_bm25(db) and asked.text_weights == {"bm25": 1} else _TIER
    first, ranked = stretch.start - stretch.start % size, []
    for start in range(first, min(stretch.stop, len(rough)), size):
        tier = rough[start : start + size]
        standings = _standings(db, asked, tier)
        scores = {
            id_: standings.get(id_, 0.0) + sum(weight * measure(counts) for measure, weight in measures)
            for id_, counts in index.token_counts(db, tier).items()
        }
        ranked += sorted(scores.items(), key=lambda pair: (-pair[1], pair[0]))
    return dict(ranked[stretch.start - first : stretch.stop - first])


def _standings(db: Db, asked: SearchPlan, ids: Sequence[int]) -> dict[int, float]:
    """In the order given."""
    found = queries.signal_scores(db, ids, asked.standing) if asked.standing.weights else {}
    return {id_: found.get(id_, 0.0) for id_ in ids}


def _hits(project: Project, db: Db, asked: SearchPlan, scores: Mapping[int, float]) -> list[Hit]:
    matcher = syntax.matcher(asked.words, project.analyzer)
    return [hit(document, matcher, scores[document.id]) for document in details.load(db, scores)]


def hit(document: Document, matcher: Matcher, score: float) -> Hit:
    prose = text_of(document.fields.get("snippet")) if document.kind == "record" else ""
    text = prose or document._whole_text.removeprefix(f"{document.title}\n")
    passage = snippet(text, matcher, document._max_snippet)
    return Hit(document, passage, highlights(passage, matcher), score)
