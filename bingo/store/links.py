"""The link graph, with the words of each link."""

from collections.abc import Collection, Iterable

from sqlalchemy import Connection, func, select

from bingo.store.statements import select_in, upsert
from bingo.store.tables import links, urls
from classifiers.citation import Citation


def add(db: Connection, citations: Iterable[Citation]) -> None:
    rows = [
        {"source_id": link.source, "target_id": link.target, "anchor": link.anchor, "context": link.context}
        for link in citations
    ]
    upsert(db, links, rows)


def leaving(db: Connection, sources: Collection[int]) -> list[Citation]:
    query = select(links, urls.c.url).join(urls, urls.c.id == links.c.target_id)
    return [Citation(*row) for row in select_in(db, query, links.c.source_id, sources)]


def pairs_leaving(db: Connection, sources: Collection[int]) -> list[tuple[int, int]]:
    """A link to a redirect counts for the page behind it."""
    target = func.coalesce(urls.c.redirect_id, urls.c.id)
    query = select(links.c.source_id, target).join(urls, urls.c.id == links.c.target_id)
    return [(source, end) for source, end in select_in(db, query, links.c.source_id, sources)]


def anchor(db: Connection, source: int, target: int) -> str | None:
    """None if there is no such link."""
    query = select(links.c.anchor).where(links.c.source_id == source, links.c.target_id == target)
    return db.execute(query).scalar_one_or_none()
