"""Finding documents by their words. The order is rough, and only decides which are ranked exactly."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, func, literal, select, union_all

from bingo.store.search import fulltext
from bingo.store.search.filters import Filters
from bingo.store.search.fulltext import FTS5, FullTextQuery, Words
from bingo.store.search.queries import map_file
from bingo.store.tables.core import entries

_ID = entries.c.document_id


def exist(db: Connection, words: Words) -> bool:
    found = _matching(db, words)
    return db.scalar(select(found.entry_id).where(*found.conditions).limit(1)) is not None


def by_text(db: Connection, words: Words, filters: Filters, limit: int) -> list[int]:
    """The best matches by the engine's score."""
    found, conditions = _matching(db, words), list(filters.conditions(db, leading=False))
    if db.dialect.name == "sqlite" and not conditions:  # then only the best need to be looked up
        best = select(found.entry_id).where(*found.conditions).order_by(found.score.desc()).limit(limit)
        return list(db.scalars(select(_ID).where(entries.c.id.in_(best))).all())
    query = _documents(db, found).where(*conditions)
    # Without filters, InnoDB returns the best first. Sorting would read every match.
    return list(db.scalars((query.order_by(found.score.desc()) if conditions else query).limit(limit)).all())


def by_order(
    db: Connection, words: Words, filters: Filters, order: Sequence[ColumnElement[Any]], limit: int
) -> list[int]:
    found = _matching(db, words)
    query = _documents(db, found).where(*filters.conditions(db, leading=False))
    return list(db.scalars(query.order_by(*order, found.score.desc(), _ID).limit(limit)).all())


def by_weight(
    db: Connection, weighted: Sequence[tuple[Words, int]], filters: Filters, limit: int, *, with_scores: bool
) -> dict[int, int]:
    """The matches of any of these, each with the sum of the weights of those that it matches.

    The sums are the same in both engines. Their own scores only break ties, and double the time.
    """
    if len(weighted) == 1:  # SQLite would merge it into the sum, where it has no score
        return dict.fromkeys(by_text(db, weighted[0][0], filters, limit), weighted[0][1])
    each = ((_matching(db, words), weight) for words, weight in weighted)
    parts = union_all(*(_with_weight(found, weight, with_scores) for found, weight in each)).subquery()
    weight, score = func.sum(parts.c.weight).label("weight"), func.sum(parts.c.score).label("score")
    summed = select(parts.c.id, weight, score).group_by(parts.c.id)
    if not (conditions := list(filters.conditions(db, leading=False))):
        summed = summed.order_by(weight.desc(), score.desc(), parts.c.id).limit(limit)
    sums = summed.subquery()
    query = select(_ID, sums.c.weight).join_from(sums, entries, entries.c.id == sums.c.id).where(*conditions)
    rows = db.execute(query.order_by(sums.c.weight.desc(), sums.c.score.desc(), sums.c.id).limit(limit)).all()
    return {id_: int(total) for id_, total in rows}


def _with_weight(found: FullTextQuery, weight: int, with_score: bool) -> Select[*tuple[Any, ...]]:
    score = found.score if with_score else literal(0)
    return select(found.entry_id.label("id"), literal(weight).label("weight"), score.label("score")).where(
        *found.conditions
    )


def _documents(db: Connection, found: FullTextQuery) -> Select[Any]:
    source = FTS5.join(entries, entries.c.id == FTS5.c.rowid) if db.dialect.name == "sqlite" else entries
    return select(_ID).select_from(source).where(*found.conditions)


def _matching(db: Connection, words: Words) -> FullTextQuery:
    map_file(db)
    return fulltext.matching(db, words)
