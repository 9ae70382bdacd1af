"""Revisit schedules of pages, sitemaps and feeds."""

import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from heapq import nlargest

from sqlalchemy import Connection, select

from bingo.store.sql.statements import delete_in, select_in, update_in, upsert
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
    columns = ["checked", "patience", "etag", "last_modified", "failing_since"]
    upsert(db, watches, list(map(vars, batch)), columns)


def make_due(db: Connection, ids: Collection[int]) -> None:
    """Have pages fetched again in full, before all others."""
    update_in(db, watches.c.id, ids, patience=0, etag=None, last_modified=None)


def forget_validators(db: Connection, ids: Collection[int]) -> None:
    update_in(db, watches.c.id, ids, etag=None, last_modified=None)


def forget(db: Connection, ids: Collection[int]) -> None:
    delete_in(db, watches.c.id, ids)


def due(db: Connection, unit: float, limit: int, host_ids: Collection[int] | None = None) -> list[Schedule]:
    """The most overdue first, on some hosts or on all. `unit` is crawl.revisit_after in seconds."""
    waited = time.time() - watches.c.checked
    query = select(watches).where(waited >= watches.c.patience * unit)
    query = query.order_by((waited / (watches.c.patience + _SOONEST)).desc()).limit(limit)
    if host_ids is None:
        return [Schedule(*row) for row in db.execute(query)]
    rows = select_in(db, query.join(urls, urls.c.id == watches.c.id), urls.c.host_id, host_ids)
    start, found = time.time(), (Schedule(*row) for row in rows)
    return nlargest(limit, found, lambda one: (start - one.checked) / (one.patience + _SOONEST))
