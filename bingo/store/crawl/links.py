"""The link graph, with each link's anchor text and context.

Target ids are hashes, so with a single index on them, each new link would write another page on disk. The
index is therefore partitioned into volumes. Only the last one grows, and a lookup by target reads them all.
"""

from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from typing import Any

from sqlalchemy import BindParameter, Connection, Select, bindparam, false, func, or_, select

from bingo.store.sql.statements import chunks, delete_in, insert_plain, select_in
from bingo.store.tables.core import links, urls, volumes
from classifiers.citation import Citation

PAGES_PER_VOLUME = 2000

_LINKS = select(*links.c["source_id", "target_id", "anchor", "context"])


def add(db: Connection, citations: Collection[Citation], without_context: Container[int] = ()) -> None:
    volume = _volume_for(db, {link.source for link in citations})
    rows = [
        (source, target, anchor, "" if target in without_context else context, volume)
        for source, target, anchor, context, _ in citations
    ]
    insert_plain(db, links, rows)


def _volume_for(db: Connection, sources: Iterable[int]) -> int:
    """A source id that is a multiple of `PAGES_PER_VOLUME` starts a new one, so workers share no counter."""
    last: int | None = db.scalar(select(func.max(volumes.c.id)))
    if last is None or any(source % PAGES_PER_VOLUME == 0 for source in sources):
        last = (last or 0) + 1
        insert_plain(db, volumes, [(last,)])
    return last


def forget(db: Connection, sources: Collection[int]) -> None:
    delete_in(db, links.c.source_id, sources)


def among(db: Connection, sources: Collection[int], targets: Mapping[int, str]) -> list[Citation]:
    """The links from `sources` to `targets`, which maps ids to URLs."""
    rows = select_in(db, _LINKS, links.c.source_id, sources)
    return [
        Citation(source, target, words, context, targets[target])
        for source, target, words, context in rows
        if target in targets
    ]


def leaving(db: Connection, sources: Collection[int]) -> list[Citation]:
    query = _LINKS.add_columns(urls.c.url).join(urls, urls.c.id == links.c.target_id)
    return [Citation(*row) for row in select_in(db, query, links.c.source_id, sources)]


# A link to a redirect counts for the page behind it.
_END = func.coalesce(urls.c.redirect_id, urls.c.id)
_PAIRS = select(links.c.source_id, _END).join_from(links, urls, urls.c.id == links.c.target_id)


def pairs_leaving(db: Connection, sources: Collection[int]) -> list[tuple[int, int]]:
    """Quicker than a join, since few URLs redirect, and many links share their target."""
    query = select(links.c.source_id, links.c.target_id)
    pairs = [tuple(row) for row in select_in(db, query, links.c.source_id, sources)]
    moved = select(urls.c.id, urls.c.redirect_id).where(urls.c.redirect_id.is_not(None))
    ends = dict[int, int](map(tuple, select_in(db, moved, urls.c.id, {target for _, target in pairs})))
    return [(source, ends.get(target, target)) for source, target in pairs]


def edges(db: Connection, sources: Collection[int]) -> Iterator[tuple[int, int, str]]:
    rows = select_in(db, _PAIRS.add_columns(links.c.anchor), links.c.source_id, sources)
    return ((source, end, words) for source, end, words in rows)


def reached_from(source: int) -> Select[Any]:
    return _PAIRS.with_only_columns(_END).where(links.c.source_id == source)


def leading_to(db: Connection, target: int) -> Select[Any]:
    """The volume ids are inlined in short lists. With a join or a long list, the engine scans all links."""
    names = [target, *db.scalars(select(urls.c.id).where(urls.c.redirect_id == target))]
    lists = (links.c.volume.in_(_inlined(chunk)) for chunk in chunks(db.scalars(select(volumes)).all()))
    return select(links.c.source_id).where(or_(false(), *lists), links.c.target_id.in_(_inlined(names)))


def _inlined(ids: list[int]) -> BindParameter[Any]:
    return bindparam(None, ids, literal_execute=True)


def anchor(db: Connection, source: int, target: int) -> str | None:
    """None if there is no such link."""
    query = select(links.c.anchor).where(links.c.source_id == source, links.c.target_id == target)
    return db.execute(query).scalar_one_or_none()
