"""Finding the directory's documents by their words and filters, in order."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from sqlalchemy import Connection, Row, Select, func, select

from bingo.store.search import fulltext
from bingo.store.search.details import RECORD_PAGES
from bingo.store.search.filters import Filters
from bingo.store.search.fulltext import FTS5, FullTextQuery, Words
from bingo.store.search.signals import DATES, SignalMix
from bingo.store.sql.statements import select_in
from bingo.store.tables.core import documents, entries, filings, topics
from bingo.store.tables.portals import records

_ID = entries.c.document_id
_MAPPED_BYTES = 2**31


def by_text(db: Connection, words: Words, filters: Filters, limit: int) -> dict[int, float]:
    """The best matches, each with a rough score that grows as BM25 does."""
    found, conditions = _matching(db, words), list(filters.conditions(db, leading=False))
    score = found.score.label("score")
    query = select(_ID, score).select_from(found.source).where(*found.conditions, *conditions)
    if db.dialect.name != "sqlite":
        # Without filters, InnoDB returns the best first. Sorting would read every match.
        query = query.order_by(score.desc(), entries.c.id) if conditions else query
        rows = db.execute(query.add_columns(func.length(entries.c.terms)).limit(limit)).all()
        mean = fmean([length for *_, length in rows] or [0])
        return {id_: score / (length + mean / 3) for id_, score, length in rows}  # InnoDB ignores length
    if not conditions:  # then only the best need to be looked up
        best = select(FTS5.c.rowid, score).where(*found.conditions).order_by(score.desc()).limit(limit)
        top = best.subquery()
        query = select(_ID, top.c.score).join_from(top, entries, entries.c.id == top.c.rowid)
        return dict(db.execute(query).all())
    return dict(db.execute(query.order_by(score.desc()).limit(limit)).all())


def by_signals(
    db: Connection, readings: Sequence[Words], filters: Filters, signals: SignalMix, limit: int
) -> list[int]:
    """The matches of any reading with the highest signals. The text score breaks ties."""
    rows: list[Row[*tuple[Any, ...]]] = []
    for words in readings:
        found, conditions = _matching(db, words), filters.conditions(db, leading=False)
        order, score = signals.order(db).label("signals"), found.score.label("score")
        query = select(_ID, order, score).select_from(found.source).where(*found.conditions, *conditions)
        rows += db.execute(query.order_by(order.desc(), score.desc(), _ID).limit(limit))
    return [row[0] for row in sorted(rows, key=lambda row: row[1:], reverse=True)[:limit]]


def listed(db: Connection, filters: Filters, signals: SignalMix, offset: int, limit: int) -> list[int]:
    """One page of all that passes the filters. Common orders start from the table with the sort column."""
    if signals.alone in DATES:
        source = select(_ID).join_from(documents, entries)
        query = _filtered(db, source, filters).order_by(DATES[signals.alone].desc(), documents.c.id.desc())
    elif signals.alone in ("confidence", "authority") and len(filters.topics) == 1:
        source = select(_ID).join_from(filings, entries, filings.c.document_id == _ID)
        source = source.where(filings.c.topic_id.in_(filters.topics[0]))
        query = _filtered(db, source, replace(filters, topics=()))
        query = query.order_by(filings.c[signals.alone].desc(), filings.c.document_id)
    else:
        query = _filtered(db, select(_ID), filters).order_by(signals.score(db).desc(), _ID)
    _map_file(db)
    return list(db.scalars(query.offset(offset).limit(limit)))


def count(db: Connection, filters: Filters) -> int:
    return int(db.execute(_filtered(db, select(func.count(_ID)), filters)).scalar_one())


def count_by_topic(db: Connection, among: Filters | Collection[int]) -> dict[str, int]:
    """How many of the documents that pass the filters, or that have these ids, are filed right under each."""
    query = select(filings.c.topic_id, func.count()).group_by(filings.c.topic_id)
    if isinstance(among, Filters):
        query = _filtered(db, query.join(entries, filings.c.document_id == _ID), among)
    else:
        query = query.where(filings.c.document_id.in_(among))
    paths = dict(db.execute(select(topics.c.id, topics.c.path)).all())
    return {paths[id_]: number for id_, number in db.execute(query) if id_ in paths}


def signal_scores(db: Connection, ids: Collection[int], signals: SignalMix) -> dict[int, float]:
    return {id_: float(score) for id_, score in select_in(db, select(_ID, signals.score(db)), _ID, ids)}


def has_bm25(db: Connection) -> bool:
    return db.dialect.name == "sqlite"


def _matching(db: Connection, words: Words) -> FullTextQuery:
    _map_file(db)
    return fulltext.in_sqlite(words) if db.dialect.name == "sqlite" else fulltext.in_mysql(words)


def _map_file(db: Connection) -> None:
    """Memory-map SQLite's file, which halves the time for common words. Crawls do not, to save memory."""
    if db.dialect.name == "sqlite" and not db.info.get("mapped"):
        db.info["mapped"] = db.exec_driver_sql(f"PRAGMA mmap_size = {_MAPPED_BYTES}").all()


def _filtered(db: Connection, query: Select[*tuple[Any, ...]], filters: Filters) -> Select[*tuple[Any, ...]]:
    """Apply the filters. Unless one kind is asked for, a record is left out if its page is listed."""
    # Written as EXISTS, MariaDB might first find the pages of all records.
    its_own = RECORD_PAGES.with_only_columns(records.c.document_id).where(records.c.document_id == _ID)
    has_no_page = its_own.correlate(entries).limit(1).scalar_subquery().is_(None)
    return query.where(*filters.conditions(db, leading=True), *([] if filters.kind else [has_no_page]))
