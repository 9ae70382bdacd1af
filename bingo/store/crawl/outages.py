"""Outages: hosts that mostly fail, or return the same page for every URL."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, Select, Update, func, select

from bingo.model.frontier_entry import UrlState
from bingo.model.urls import key
from bingo.store.columns import now
from bingo.store.sql.statements import upsert
from bingo.store.tables.core import documents, filings, urls
from bingo.store.tables.crawl_state import outages, watches

LONGEST_FAILURE = 30 * 86400  # seconds, after which a page or a host is gone


@dataclass(frozen=True)
class Outage:
    host: str
    since: datetime
    reason: str
    given_up_at: datetime | None = None


def load_all(db: Connection) -> list[Outage]:
    """The oldest first, also those that were given up."""
    rows = db.execute(select(*outages.c["host", "since", "reason", "given_up_at"]))
    return sorted((Outage(*row) for row in rows), key=lambda outage: outage.since)


def save(db: Connection, outage: Outage) -> None:
    upsert(db, outages, [vars(outage) | {"id": key(outage.host)}], ["since", "reason", "given_up_at"])


def end(db: Connection, host: str) -> None:
    """End an outage, and make the pages that failed during it due for a revisit soon."""
    db.execute(outages.delete().where(outages.c.id == key(host)))
    failing = _update_schedules(_urls_of(host)).where(watches.c.failing_since.is_not(None))
    db.execute(failing.values(patience=1.0))


def note_failing(db: Connection, host: str, since: float) -> None:
    """Mark all of a host's pages as failing, visited or not. Without validators, they are fetched in full."""
    db.execute(_update_schedules(_urls_of(host)).values(failing_since=since, etag=None, last_modified=None))


def _urls_of(host: str) -> Select[int]:
    return select(urls.c.id).where(urls.c.host_id == key(host))


def _update_schedules(ids: Select[int]) -> Update:
    return watches.update().where(watches.c.id.in_(ids))


def _live_pages(host: str) -> Select[int]:
    query = _urls_of(host).join(documents, documents.c.id == urls.c.id)
    return query.where(urls.c.state == UrlState.FETCHED, documents.c.withheld.is_(None))


def pages(db: Connection, host: str) -> list[int]:
    """A host's pages that are not withheld."""
    return list(db.scalars(_live_pages(host)))


def count_pages(db: Connection, host: str) -> int:
    return db.execute(_live_pages(host).with_only_columns(func.count(urls.c.id))).scalar_one()


def sample_pages(
    db: Connection, host: str, count: int, other_than: Collection[int], before: datetime
) -> list[int]:
    """A sample of pages with content that were stored `before` some time. In an outage, failing ones first.

    Ids are hashes, so a range of them is a random sample. The range starts elsewhere each time.
    """
    query = _live_pages(host).where(documents.c.barrier.is_(None), documents.c.first_seen_at < before)
    failing = query.join(watches, watches.c.id == urls.c.id).where(watches.c.failing_since.is_not(None))
    has_outage = db.scalar(select(outages.c.id).where(outages.c.id == key(host))) is not None
    start = key(str(now()))
    draws = (
        among.where(half).order_by(urls.c.id).limit(count + len(other_than))
        for among in ([failing, query] if has_outage else [query])
        for half in (urls.c.id >= start, urls.c.id < start)
    )
    found = dict.fromkeys(id_ for draw in draws for id_ in db.scalars(draw).all() if id_ not in other_than)
    return list(found)[:count]


def count_filed(db: Connection, host: str) -> int:
    query = select(func.count(filings.c.document_id.distinct())).where(urls.c.host_id == key(host))
    return db.execute(query.join(urls, urls.c.id == filings.c.document_id)).scalar_one()


def refetch_new_urls(db: Connection, host: str, since: datetime) -> None:
    """Fetch again, in full, the new URLs that were visited during a host's outage."""
    visited = (urls.c.host_id == key(host), urls.c.visited_at >= since)
    failed = urls.update().where(*visited, urls.c.state == UrlState.FAILED)
    db.execute(failed.values(state=UrlState.POSTPONED, attempts=0))
    stored = select(urls.c.id).join(documents, documents.c.id == urls.c.id)
    new = stored.where(*visited, documents.c.first_seen_at >= since)
    db.execute(_update_schedules(new).values(patience=1.0, etag=None, last_modified=None))
