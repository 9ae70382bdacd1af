"""Listing the directory's documents by their filters, in order."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Select, func, select

from bingo.store.search.details import RECORD_PAGES
from bingo.store.search.fields import FieldOrder
from bingo.store.search.filters import Filters
from bingo.store.search.signals import DATES, SignalMix
from bingo.store.sql.statements import among, select_in
from bingo.store.tables.core import documents, entries, filings
from bingo.store.tables.portals import records

_ID = entries.c.document_id
_MAPPED_BYTES = 2**31


def listed(
    db: Connection, filters: Filters, order: SignalMix | FieldOrder, offset: int, limit: int
) -> list[int]:
    """One page of all that passes the filters. Common orders start from the table with the sort column."""
    alone = order.alone if isinstance(order, SignalMix) else None
    if alone in DATES:
        source = select(_ID).join_from(documents, entries)
        query = filtered(db, source, filters).order_by(DATES[alone].desc(), documents.c.id.desc())
    elif alone in ("confidence", "authority") and len(filters.topics) == 1:
        source = select(_ID).join_from(filings, entries, filings.c.document_id == _ID)
        source = source.where(filings.c.topic_id.in_(filters.topics[0]))
        query = filtered(db, source, replace(filters, topics=()))
        query = query.order_by(filings.c[alone].desc(), filings.c.document_id)
    else:
        query = filtered(db, select(_ID), filters).order_by(*order.order(db), _ID)
    map_file(db)
    return list(db.scalars(query.offset(offset).limit(limit)))


def count(db: Connection, filters: Filters) -> int:
    return int(db.execute(filtered(db, select(func.count(_ID)), filters)).scalar_one())


def passing(db: Connection, ids: Collection[int], filters: Filters) -> set[int]:
    """Those that are in the directory, and pass the filters."""
    query = select(_ID).where(*filters.conditions(db, leading=False))
    return {id_ for (id_,) in select_in(db, query, _ID, ids)}


def with_facts(db: Connection, ids: Collection[int], filters: Filters) -> set[int]:
    """Those that pass the filters on a document's own columns, whether they are in the directory or not."""
    query = select(documents.c.id).where(*filters.facts())
    return {id_ for (id_,) in select_in(db, query, documents.c.id, ids)}


def signal_scores(db: Connection, ids: Collection[int], signals: SignalMix) -> dict[int, float]:
    rows = db.execute(select(_ID, signals.score(db)).where(among(db, _ID, ids))).all()
    return {id_: float(score) for id_, score in rows}


def map_file(db: Connection) -> None:
    """Memory-map SQLite's file, which halves the time for common words. Crawls do not, to save memory."""
    if db.dialect.name == "sqlite" and not db.info.get("mapped"):
        db.info["mapped"] = db.exec_driver_sql(f"PRAGMA mmap_size = {_MAPPED_BYTES}").all()


def filtered(db: Connection, query: Select[*tuple[Any, ...]], filters: Filters) -> Select[*tuple[Any, ...]]:
    """Apply the filters. Unless one kind is asked for, a record is left out if its page is listed."""
    # Written as EXISTS, MariaDB might first find the pages of all records.
    its_own = RECORD_PAGES.with_only_columns(records.c.document_id).where(records.c.document_id == _ID)
    has_no_page = its_own.correlate(entries).limit(1).scalar_subquery().is_(None)
    return query.where(*filters.conditions(db, leading=True), *([] if filters.kind else [has_no_page]))
