"""Deleting documents permanently, with all rows that refer to them."""

from collections.abc import Collection

from sqlalchemy import Connection, exists, select

from bingo.model.document import DocumentKind
from bingo.model.frontier_entry import Source, UrlState
from bingo.store.content import directory
from bingo.store.content.documents import copies_of
from bingo.store.crawl import links, schedules
from bingo.store.portals import portal_queries
from bingo.store.search import index
from bingo.store.sql.database import Store
from bingo.store.sql.statements import delete_in, update_in
from bingo.store.tables.core import documents, examples, texts, urls
from bingo.store.tables.portals import portal_samples, records
from bingo.store.tables.publishing import rejections


def documents_with_prefix(db: Connection, prefix: str) -> dict[int, str]:
    """The URLs with this prefix, by id. SQLite ignores case here, so the caller must check them."""
    query = select(documents.c.id, documents.c.url)
    return dict(db.execute(query.where(documents.c.url.startswith(prefix, autoescape=True))).all())


def result_pages(db: Connection, action: str) -> list[int]:
    """A portal's stored result pages. Unlike other pages, they were not fetched through the frontier."""
    in_frontier = exists().where(urls.c.id == documents.c.id, urls.c.state == UrlState.FETCHED)
    from_portal = (documents.c.kind == DocumentKind.PAGE, documents.c.source == Source.PORTAL)
    query = select(documents.c.id).where(*from_portal, documents.c.url.startswith(action, autoescape=True))
    return list(db.scalars(query.where(~in_frontier)))


def urls_with_prefix(db: Connection, prefix: str) -> dict[int, str]:
    query = select(urls.c.id, urls.c.url).where(urls.c.url.startswith(prefix, autoescape=True))
    return dict(db.execute(query).all())


def erase(db: Connection, ids: Collection[int]) -> None:
    directory.refile(db, ids, [])
    index.remove(db, ids)
    schedules.forget(db, ids)
    schedules.make_due(db, copies_of(db, ids))
    for table in (rejections, examples, records, texts):
        delete_in(db, table.c.document_id, ids)
    links.forget(db, ids)
    delete_in(db, documents.c.id, ids)


def scrub(store: Store) -> None:
    """After an erasure, take its last traces out of SQLite's index and write-ahead log."""
    store.retry_transaction(index.purge)
    with store.transaction() as db:
        if db.dialect.name == "sqlite":
            db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


def forget_portal(db: Connection, portal_id: int) -> None:
    """Delete a portal's sample pages, and its queries, which contain words of its records."""
    db.execute(portal_samples.delete().where(portal_samples.c.portal_id == portal_id))
    portal_queries.forget(db, portal_id)


def refuse(db: Connection, ids: Collection[int], reason: str) -> None:
    """Mark URLs as refused. Like all such, they are queued again once the settings allow them."""
    update_in(db, urls.c.id, ids, state=UrlState.REFUSED, outcome=reason, redirect_id=None)
