"""The link graph, with the words of each link."""

from collections.abc import Collection, Iterable, Iterator

from sqlalchemy import Connection, func, select

from bingo.store.frontier import State
from bingo.store.statements import chunks, select_in, upsert
from bingo.store.tables import links, urls
from classifiers.citation import Citation

TELLING = (State.QUEUED, State.FETCHED, State.REDIRECTED)  # targets that links can tell or teach anything of


def add(db: Connection, citations: Iterable[Citation]) -> None:
    rows = [
        {"source_id": link.source, "target_id": link.target, "anchor": link.anchor, "context": link.context}
        for link in citations
    ]
    upsert(db, links, rows)


def forget(db: Connection, sources: Collection[int]) -> None:
    for chunk in chunks(sources):
        db.execute(links.delete().where(links.c.source_id.in_(chunk)))


def leaving(db: Connection, sources: Collection[int]) -> list[Citation]:
    query = select(links, urls.c.url).join(urls, urls.c.id == links.c.target_id)
    query = query.where(urls.c.state.concat("").in_(TELLING))  # as an expression, it tempts no index
    return [Citation(*row) for row in select_in(db, query, links.c.source_id, sources)]


# A link to a redirect counts for the page behind it.
_PAIRS = select(links.c.source_id, func.coalesce(urls.c.redirect_id, urls.c.id)).join(
    urls, urls.c.id == links.c.target_id
)


def pairs_leaving(db: Connection, sources: Collection[int]) -> list[tuple[int, int]]:
    return [(source, end) for source, end in select_in(db, _PAIRS, links.c.source_id, sources)]


def edges(db: Connection, sources: Collection[int]) -> Iterator[tuple[int, int, str]]:
    rows = select_in(db, _PAIRS.add_columns(links.c.anchor), links.c.source_id, sources)
    return ((source, end, words) for source, end, words in rows)


def anchor(db: Connection, source: int, target: int) -> str | None:
    """None if there is no such link."""
    query = select(links.c.anchor).where(links.c.source_id == source, links.c.target_id == target)
    return db.execute(query).scalar_one_or_none()
