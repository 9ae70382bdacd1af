"""Which document is filed under which topic."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, exists, func, select

from bingo.model.document import DocumentKind
from bingo.model.frontier_entry import Source
from bingo.store.content.privacy import IS_PUBLIC
from bingo.store.search import index
from bingo.store.sql.statements import chunks, delete_in, select_in, upsert
from bingo.store.tables.core import documents, filings, topics
from bingo.store.tables.search import changes


@dataclass(frozen=True)
class FilingRow:
    """A filing, by ids."""

    document_id: int
    hierarchy_id: int
    topic_id: int
    confidence: float


@dataclass(frozen=True)
class Listing:
    """A document as the directory lists it. `topics` has its filings, the most confident first."""

    id: int
    kind: DocumentKind
    url: str | None
    title: str
    source: Source
    fetched_at: datetime
    topics: Sequence[str]
    confidence: float | None
    authority: float | None
    first_seen_at: datetime
    changed_at: datetime
    gone_at: datetime | None
    language: str | None
    published: date | None
    values: Mapping[str, Any]

    @property
    def topic(self) -> str | None:
        return self.topics[0] if self.topics else None


def refile(db: Connection, ids: Collection[int], new: Sequence[FilingRow]) -> None:
    """Replace all filings of these documents. One that stays in its topic keeps its authority."""
    old = select_in(db, select(filings), filings.c.document_id, ids)
    authority = {(row.document_id, row.topic_id): row.authority for row in old}
    delete_in(db, filings.c.document_id, {document_id for document_id, _ in authority})
    if new:
        rows = [vars(one) | {"authority": authority.get((one.document_id, one.topic_id), 0.0)} for one in new]
        db.execute(filings.insert(), rows)
    moved = authority.keys() ^ {(one.document_id, one.topic_id) for one in new}
    index.log_refiled(db, {document_id for document_id, _ in moved})


def add_filing(db: Connection, filing: FilingRow) -> None:
    """Replace a document's filing in one hierarchy, and keep its other filings."""
    same = (filings.c.document_id == filing.document_id, filings.c.topic_id == filing.topic_id)
    if not db.scalar(select(exists().where(*same))):
        index.log_refiled(db, [filing.document_id])
    upsert(db, filings, [vars(filing) | {"authority": 0.0}], ["topic_id", "confidence", "authority"])


def remove_filings(db: Connection, document_id: int, paths: Collection[str]) -> None:
    named = select(topics.c.id).where(topics.c.path.in_(paths))
    taken = filings.delete().where(filings.c.document_id == document_id, filings.c.topic_id.in_(named))
    if db.execute(taken).rowcount:
        index.log_refiled(db, [document_id])


def note_authorities(db: Connection, topic_id: int, authorities: Mapping[int, float]) -> None:
    scored = filings.update().where(filings.c.topic_id == topic_id, filings.c.authority > 0)
    db.execute(scored.values(authority=0.0))
    if rows := [{"_id": id_, "authority": value} for id_, value in authorities.items() if value]:
        # Without the "+ 0", SQLite would scan the whole topic for each document.
        own = (filings.c.document_id == bindparam("_id")) & (filings.c.topic_id + 0 == topic_id)
        db.execute(filings.update().where(own), rows)


def best_pages(db: Connection, topic_id: int, limit: int, by: str = "confidence") -> list[int]:
    query = select(filings.c.document_id).join(documents).where(documents.c.kind == DocumentKind.PAGE)
    query = query.where(filings.c.topic_id == topic_id).order_by(filings.c[by].desc(), filings.c.document_id)
    return list(db.scalars(query.limit(limit)))


def count_by_topic(db: Connection, kind: DocumentKind, run_id: int | None = None) -> dict[str, int]:
    query = select(topics.c.path, func.count()).select_from(filings.join(topics).join(documents))
    query = query.where(documents.c.kind == kind).group_by(topics.c.path)
    return dict(db.execute(query.where(documents.c.run_id == run_id) if run_id else query).all())


def harvest(db: Connection, run_id: int, width: int) -> dict[str, dict[int, int]]:
    """For each topic, how many pages were filed in each interval of `width` requests of a run."""
    interval = ((documents.c.request - 1) // width).label("interval_number")
    query = select(topics.c.path, interval, func.count()).select_from(filings.join(topics).join(documents))
    query = query.where(documents.c.run_id == run_id, documents.c.kind == DocumentKind.PAGE)
    query = query.where(documents.c.source != Source.EXAMPLE).group_by("path", "interval_number")
    counts: dict[str, dict[int, int]] = defaultdict(dict)
    for path, number, count in db.execute(query):
        counts[path][int(number)] = count
    return counts


def filings_of(db: Connection, ids: Collection[int]) -> dict[int, list[Row[*tuple[Any, ...]]]]:
    """Each document's filings, with the topic's `path`, the most confident first."""
    query = select(topics.c.path, filings).join_from(filings, topics)
    filed = defaultdict(list)
    for row in select_in(db, query.order_by(filings.c.confidence.desc(), "path"), filings.c.document_id, ids):
        filed[row.document_id].append(row)
    return filed


def all_filed(db: Connection) -> list[Listing]:
    """Pages and records, also the private ones."""
    return listings(db, db.scalars(select(filings.c.document_id).distinct()).all())


def listings(db: Connection, ids: Collection[int]) -> list[Listing]:
    """Those that exist, in the order asked for."""
    filed = filings_of(db, ids)
    rows = {row.id: row for row in select_in(db, select(documents), documents.c.id, ids)}
    return [_listing(rows[id_], filed[id_]) for id_ in ids if id_ in rows]


def all_pages(
    db: Connection, *, filed_only: bool, since: datetime | None = None, under: Collection[str] | None = None
) -> Iterator[Listing]:
    """With `filed_only`, those in the directory. `under` has the paths of topics."""
    query = select(documents.c.id).where(documents.c.kind == DocumentKind.PAGE)
    if under is not None:
        filed = select(filings.c.document_id).join(topics).where(topics.c.path.in_(under))
        query = query.where(documents.c.id.in_(filed))
    if since:
        noted = select(changes.c.document_id).where(changes.c.noted_at >= since)  # added, removed, moved
        is_changed = (documents.c.changed_at >= since) | (documents.c.gone_at >= since)
        query = query.where(is_changed | documents.c.id.in_(noted))
    if filed_only:
        query = query.where(exists().where(filings.c.document_id == documents.c.id), IS_PUBLIC)
    for chunk in chunks(db.scalars(query.order_by(documents.c.fetched_at, documents.c.request)).all()):
        yield from listings(db, chunk)


def _listing(row: Row[*tuple[Any, ...]], filed: Sequence[Row[*tuple[Any, ...]]]) -> Listing:
    confidence, authority = (filed[0].confidence, filed[0].authority) if filed else (None, None)
    paths = [filing.path for filing in filed]
    return Listing(
        row.id,
        DocumentKind(row.kind),
        row.url,
        row.corrected_title or row.title,
        Source(row.source),
        row.fetched_at,
        paths,
        confidence,
        authority,
        row.first_seen_at,
        row.changed_at,
        row.gone_at,
        row.language,
        row.published,
        row.values or {},
    )
