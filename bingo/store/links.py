"""The link graph, with the words of each link."""

from collections.abc import Collection, Container, Iterable, Iterator, Mapping

from sqlalchemy import Connection, func, select

from bingo.store.statements import chunks, insert_plain, select_in
from bingo.store.tables import links, urls
from classifiers.citation import Citation


def add(db: Connection, citations: Iterable[Citation], without_context: Container[int] = ()) -> None:
    rows = [
        (source, target, anchor, "" if target in without_context else context)
        for source, target, anchor, context, _ in citations
    ]
    insert_plain(db, links, sorted(rows))


def forget(db: Connection, sources: Collection[int]) -> None:
    for chunk in chunks(sources):
        db.execute(links.delete().where(links.c.source_id.in_(chunk)))


def among(db: Connection, sources: Collection[int], targets: Mapping[int, str]) -> list[Citation]:
    """`targets` has the URLs of the wanted ones."""
    rows = select_in(db, select(links), links.c.source_id, sources)
    return [
        Citation(one, other, words, near, targets[other])
        for one, other, words, near in rows
        if other in targets
    ]


def leaving(db: Connection, sources: Collection[int]) -> list[Citation]:
    query = select(links, urls.c.url).join(urls, urls.c.id == links.c.target_id)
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
