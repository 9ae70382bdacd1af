"""Revisit schedules of pages, sitemaps and feeds."""

import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from heapq import nlargest

from sqlalchemy import Connection, select

from bingo.store.sql.statements import chunks, select_in, upsert
from bingo.store.tables.core import urls
from bingo.store.tables.crawl_state import watches

_SOONEST = 1e-9


@dataclass(frozen=True)
class Schedule:
    id: int
    checked: float  # seconds since the epoch
    patience: float  # the revisit interval, in multiples of crawl.revisit_after; 0: known to have changed
    etag: str | None = None
    last_modified: str | None = None
    failing_since: float | None = None


def load(db: Connection, ids: Collection[int]) -> dict[int, Schedule]:
    return {row.id: Schedule(*row) for row in select_in(db, select(watches), watches.c.id, ids)}


def save(db: Connection, batch: Iterable[Schedule]) -> None:
    upsert(
        db, watches, list(map(vars, batch)), ["checked", "patience", "etag", "last_modified", "failing_since"]
    )


def make_due(db: Connection, ids: Collection[int]) -> None:
    """Have pages fetched again in full, before all others."""
    for chunk in chunks(ids):
        db.execute(
            watches.update().where(watches.c.id.in_(chunk)).values(patience=0, etag=None, last_modified=None)
        )


def forget_validators(db: Connection, ids: Collection[int]) -> None:
    for chunk in chunks(ids):
        db.execute(watches.update().where(watches.c.id.in_(chunk)).values(etag=None, last_modified=None))


def forget(db: Connection, ids: Collection[int]) -> None:
    for chunk in chunks(ids):
        db.execute(watches.delete().where(watches.c.id.in_(chunk)))


def due(db: Connection, unit: float, limit: int, host_ids: Collection[int] | None = None) -> list[Schedule]:
    """The most overdue first, on some hosts or on all. `unit` is crawl.revisit_after in seconds."""
    waited = time.time() - watches.c.checked
    query = select(watches).where(waited >= watches.c.patience * unit)
    query = query.order_by((waited / (watches.c.patience + _SOONEST)).desc()).limit(limit)
    if host_ids is None:
        return [Schedule(*row) for row in db.execute(query)]
    rows = select_in(db, query.join(urls, urls.c.id == watches.c.id), urls.c.host_id, host_ids)
    start = time.time()
    return nlargest(
        limit, (Schedule(*row) for row in rows), lambda w: (start - w.checked) / (w.patience + _SOONEST)
    )
