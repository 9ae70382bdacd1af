"""From a query to its hits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from bingo.project import Project
from bingo.search import counting, fields, hits, plan
from bingo.search.hits import Hit
from bingo.search.plan import SearchPlan
from bingo.search.query import Query, QueryError
from bingo.search.ranker import ranked
from bingo.store import Db
from bingo.store.search import details, queries
from bingo.store.search.facets import Among

DEPTH = 1000  # how many of the best matches can be paged through
MAX_HITS = 10_000

_COUNTED_OF_MANY = 200  # the best, for the facets of more matches than `DEPTH`


@dataclass(frozen=True)
class Results:
    hits: Sequence[Hit]
    total: int
    more: bool = False  # counting stopped at `total`, and there are more
    corrected: str | None = None  # the words that were searched, if those typed had slips
    unknown_fields: Sequence[str] = ()  # those of the query that no document has
    _among: Among = field(default=(), repr=False)  # what the facets count


def search(project: Project, query: Query, limit: int = 10, offset: int = 0) -> Results:
    if not (1 <= limit <= MAX_HITS and 0 <= offset < 2**31):
        raise QueryError("Ask for 1 to {limit} hits, from an offset of 0 or more.", limit=MAX_HITS)
    with project.store.transaction() as db:
        planned = plan.make(project, db, query)
        if unknown := [
            name.removeprefix("-") for name, _ in query.fields if not fields.known(project, db, name)
        ]:
            return Results([], 0, unknown_fields=unknown)
        return (_matches if planned.readings else _listing)(project, db, planned, limit, offset)


def _listing(project: Project, db: Db, planned: SearchPlan, limit: int, offset: int) -> Results:
    ids = queries.listed(db, planned.filters, planned.order, offset, limit)
    scores = queries.signal_scores(db, ids, planned.signals)
    found = hits.load(project, db, [], {id_: scores.get(id_, 0.0) for id_ in ids})
    return Results(found, counting.total(project, db, planned.filters), _among=planned.filters)


def _matches(project: Project, db: Db, planned: SearchPlan, limit: int, offset: int) -> Results:
    if offset >= DEPTH:
        raise QueryError("Only the best {limit} hits can be paged through. Narrow the search.", limit=DEPTH)
    depth = max(DEPTH, limit)
    scores = ranked(project, db, planned, depth + 1)
    best = _without_duplicate_records(db, dict(islice(scores.items(), depth)), planned)
    found = hits.load(project, db, planned.readings, dict(islice(best.items(), offset, offset + limit)))
    more = len(scores) > depth
    counted = tuple(islice(best, _COUNTED_OF_MANY if more else None))
    return Results(found, len(best), more, planned.corrected, _among=counted)


def _without_duplicate_records(db: Db, scores: Mapping[int, float], planned: SearchPlan) -> dict[int, float]:
    """Where a record and its page are both hits, the page is kept, with the better score."""
    other_than = planned.similar_to
    shown = {*scores, other_than}
    pages = {record: page for record, page in details.record_pages(db, scores).items() if page in shown}
    if not pages:
        return dict(scores)
    merged: dict[int, float] = {}
    for id_, score in scores.items():
        if planned.is_by_text or id_ not in pages:
            merged.setdefault(pages.get(id_, id_), score)
    return {id_: score for id_, score in merged.items() if id_ != other_than}
