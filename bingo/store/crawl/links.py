"""The link graph, with each link's anchor text and context.

Ids are hashes, so in their order each new link would write another page on disk. Links are therefore kept
under their source's serial number, and the index of their targets is partitioned into volumes by that
number. Only the last volume grows, and a lookup by target reads them all.
"""

from collections.abc import Collection, Container, Iterator, Mapping
from typing import Any

from sqlalchemy import BindParameter, Connection, Select, bindparam, false, func, or_, select

from bingo.store.sql.statements import chunks, delete_in, insert_plain, select_in
from bingo.store.tables.core import citations, link_sources, urls
from classifiers.citation import Citation

PAGES_PER_VOLUME = 2000

_SOURCE, _TARGET = link_sources.c.id, citations.c.target_id
_ENDS = select(_SOURCE, _TARGET).join_from(
    link_sources, citations, citations.c.source_number == link_sources.c.number
)
_LINKS = _ENDS.add_columns(citations.c.anchor, citations.c.context)


def add(db: Connection, links: Collection[Citation], without_context: Container[int] = ()) -> None:
    sources = dict.fromkeys(link.source for link in links)
    known = _numbers(db, sources)
    insert_plain(db, link_sources, [(None, id_) for id_ in sources if id_ not in known])
    numbers = _numbers(db, sources)
    rows = [
        (number, target, anchor, "" if target in without_context else context, number // PAGES_PER_VOLUME)
        for source, target, anchor, context, _ in links
        for number in [numbers[source]]
    ]
    insert_plain(db, citations, sorted(rows))


def _numbers(db: Connection, sources: Collection[int]) -> dict[int, int]:
    return dict(map(tuple, select_in(db, select(_SOURCE, link_sources.c.number), _SOURCE, sources)))


def forget(db: Connection, sources: Collection[int]) -> None:
    numbers = _numbers(db, sources).values()
    delete_in(db, citations.c.source_number, numbers)
    delete_in(db, link_sources.c.number, numbers)


def among(db: Connection, sources: Collection[int], targets: Mapping[int, str]) -> list[Citation]:
    """The links from `sources` to `targets`, which maps ids to URLs."""
    rows = select_in(db, _LINKS, _SOURCE, sources)
    return [
        Citation(source, target, words, context, targets[target])
        for source, target, words, context in rows
        if target in targets
    ]


def leaving(db: Connection, sources: Collection[int]) -> list[Citation]:
    query = _LINKS.add_columns(urls.c.url).join(urls, urls.c.id == _TARGET)
    return [Citation(*row) for row in select_in(db, query, _SOURCE, sources)]


# A link to a redirect counts for the page behind it.
_END = func.coalesce(urls.c.redirect_id, urls.c.id)
_PAIRS = _ENDS.join(urls, urls.c.id == _TARGET).with_only_columns(_SOURCE, _END)


def pairs_leaving(db: Connection, sources: Collection[int]) -> list[tuple[int, int]]:
    return [(source, end) for source, end in select_in(db, _PAIRS, _SOURCE, sources)]


def edges(db: Connection, sources: Collection[int]) -> Iterator[tuple[int, int, str]]:
    rows = select_in(db, _PAIRS.add_columns(citations.c.anchor), _SOURCE, sources)
    return ((source, end, words) for source, end, words in rows)


def reached_from(source: int) -> Select[Any]:
    return _PAIRS.with_only_columns(_END).where(link_sources.c.id == source)


def leading_to(db: Connection, target: int) -> Select[Any]:
    """The volume ids are inlined in short lists. With a join or a long list, the engine scans all links."""
    names = [target, *db.scalars(select(urls.c.id).where(urls.c.redirect_id == target))]
    first, last = (db.scalar(select(end(link_sources.c.number))) or 0 for end in (func.min, func.max))
    volumes = range(first // PAGES_PER_VOLUME, last // PAGES_PER_VOLUME + 1)
    lists = (citations.c.volume.in_(_inlined(chunk)) for chunk in chunks(volumes))
    return _ENDS.with_only_columns(_SOURCE).where(or_(false(), *lists), _TARGET.in_(_inlined(names)))


def _inlined(ids: list[int]) -> BindParameter[Any]:
    return bindparam(None, ids, literal_execute=True)


def anchor(db: Connection, source: int, target: int) -> str | None:
    """None if there is no such link."""
    query = _ENDS.with_only_columns(citations.c.anchor).where(
        link_sources.c.id == source, citations.c.target_id == target
    )
    return db.execute(query).scalar_one_or_none()
