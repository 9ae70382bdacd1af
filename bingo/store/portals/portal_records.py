"""The portal and the fields of each record. The rest is in its document."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from dataclasses import fields as dataclass_fields
from datetime import datetime
from enum import StrEnum

from sqlalchemy import ColumnElement, Connection, exists, func, select

from bingo.model.document import Withheld
from bingo.model.records import Fields, field_text
from bingo.model.urls import key
from bingo.model.values import folded
from bingo.store.content.privacy import IS_PUBLIC
from bingo.store.portals import portal_wrappers
from bingo.store.sql.statements import chunks, select_in, update_in, upsert
from bingo.store.tables.core import documents, filings, urls
from bingo.store.tables.portals import records
from bingo.store.tables.search import changes

IS_FILED = exists().where(filings.c.document_id == records.c.document_id)
IS_PRESENT = ~exists().where(documents.c.id == records.c.document_id, documents.c.gone_at.is_not(None))


class PageState(StrEnum):
    """What became of the last request for a record's own page."""

    READ = "read"
    NOINDEX = "noindex"
    MISSING = "missing"
    FAILED = "failed"
    UNREADABLE = "unreadable"  # by the wrapper


@dataclass(frozen=True)
class RecordRow:
    document_id: int
    portal_id: int
    wrapper_id: int
    listed: Fields  # as the result page shows them
    listed_under: Sequence[int] = ()
    page_id: int | None = None
    details: Fields | None = None  # from its own page
    checked_at: float = 0  # when a harvest last saw or missed it
    misses: int = 0  # runs in a row in which a query no longer gave it
    page_state: str | None = None
    page_wrapper_id: int = 0
    page_read_at: float = 0

    @property
    def fields(self) -> Fields:
        """Its own page knows better, since a result page may cut a value short."""
        return {**self.listed, **self.details} if self.details else self.listed


def title_key(portal_id: int, fields: Fields) -> int:
    return key(f"{portal_id} {folded(field_text(fields.get('title')))}")


def save(db: Connection, entries: Sequence[RecordRow]) -> None:
    rows = [
        vars(one)
        | {
            "fields": one.fields,
            "listed": one.listed if one.details else None,
            "details": one.details or None,
        }
        | {"title_key": title_key(one.portal_id, one.listed)}
        for one in entries
    ]
    upsert(db, records, rows, [column.name for column in records.c if not column.primary_key])


def change(db: Connection, ids: Collection[int], **values: object) -> None:
    update_in(db, records.c.document_id, ids, **values)


def load(db: Connection, ids: Collection[int]) -> dict[int, RecordRow]:
    return {row.document_id: row for row in _rows_with(db, records.c.document_id, ids)}


def with_titles(db: Connection, portal_id: int, readings: Sequence[Fields]) -> list[RecordRow]:
    return _rows_with(db, records.c.title_key, {title_key(portal_id, fields) for fields in readings})


def with_pages(db: Connection, url_ids: Collection[int]) -> list[RecordRow]:
    return _rows_with(db, records.c.page_id, url_ids)


def _rows_with(db: Connection, column: ColumnElement[int], values: Collection[int]) -> list[RecordRow]:
    names = [each.name for each in dataclass_fields(RecordRow)]
    return [
        RecordRow(**{name: getattr(row, name) for name in names} | {"listed": row.listed or row.fields})
        for row in select_in(db, select(records), column, values)
    ]


def ids(db: Connection, portal_id: int, limit: int | None = None, *, filed_only: bool = False) -> list[int]:
    query = select(records.c.document_id).where(records.c.portal_id == portal_id)
    query = query.where(IS_FILED) if filed_only else query
    return list(db.scalars(query.order_by(records.c.document_id).limit(limit)))


def has_any(db: Connection) -> bool:
    return db.scalar(select(records.c.document_id).limit(1)) is not None


def sample(db: Connection, portal_id: int, size: int) -> list[RecordRow]:
    """Those that the latest wrappers have read come first."""
    query = select(records.c.document_id).where(records.c.portal_id == portal_id)
    order = (records.c.wrapper_id.desc(), records.c.page_wrapper_id.desc(), records.c.document_id)
    chosen = db.scalars(query.order_by(*order).limit(size)).all()
    found = load(db, chosen)
    return [found[id_] for id_ in chosen if id_ in found]


def counts(db: Connection, portal_id: int | None = None, *, filed_only: bool = False) -> dict[int, int]:
    """By portal, without those that are gone."""
    query = select(records.c.portal_id, func.count()).where(IS_PRESENT).group_by(records.c.portal_id)
    query = query.where(IS_FILED) if filed_only else query
    query = query if portal_id is None else query.where(records.c.portal_id == portal_id)
    return dict(db.execute(query).all())


def count_waiting(db: Connection, portal_id: int, wrapper_id: int) -> int:
    """How many were last read by an earlier wrapper than this one."""
    older = (records.c.portal_id == portal_id, records.c.wrapper_id < wrapper_id, IS_PRESENT)
    return db.execute(select(func.count()).select_from(records).where(*older)).scalar_one()


def count_unreadable(db: Connection, portal_id: int) -> int:
    own = (records.c.portal_id == portal_id, records.c.page_state == PageState.UNREADABLE, IS_PRESENT)
    return db.execute(select(func.count()).select_from(records).where(*own)).scalar_one()


def carry_over(db: Connection, portal_id: int) -> None:
    """The latest wrapper reads the stored records as the one before it did, so they need not wait."""
    new, *earlier = portal_wrappers.versions(db, portal_id, 2)
    for old in earlier:
        own = records.update().where(records.c.portal_id == portal_id, records.c.wrapper_id == old.id)
        db.execute(own.values(wrapper_id=new.id))


def pointing_to(db: Connection, page_ids: Collection[int]) -> dict[int, int]:
    """The records that point to these pages, also through a redirect, each with the id of its own URL."""
    redirects = [id_ for (id_,) in select_in(db, select(urls.c.id), urls.c.redirect_id, page_ids)]
    query = select(records.c.document_id, records.c.page_id)
    return {row[0]: row[1] for row in select_in(db, query, records.c.page_id, {*page_ids, *redirects})}


def opted_out(db: Connection, url_ids: Collection[int]) -> set[int]:
    """The URLs whose page asks not to be indexed. A redirect to a login page does not count."""
    page = documents.c.id == func.coalesce(urls.c.redirect_id, urls.c.id)
    asks = documents.c.withheld.in_([Withheld.NOINDEX, Withheld.EXPIRED])
    is_own_page = documents.c.barrier.is_(None) | urls.c.redirect_id.is_(None)
    query = select(urls.c.id).join(documents, page).where(asks, is_own_page)
    return {id_ for (id_,) in select_in(db, query, urls.c.id, url_ids)}


def batches(
    db: Connection, since: datetime | None = None, *, public_only: bool = False
) -> Iterator[list[int]]:
    """The ids of all records, in the order found. With `since`, those that have gone count as public."""
    query = select(records.c.document_id).join(documents)
    is_shown: ColumnElement[bool] = documents.c.withheld.is_(None)
    if since:
        noted = documents.c.id.in_(select(changes.c.document_id).where(changes.c.noted_at >= since))
        query = query.where((documents.c.changed_at >= since) | (documents.c.gone_at >= since) | noted)
        is_shown |= documents.c.withheld == Withheld.GONE
    query = query.where(IS_PUBLIC, is_shown) if public_only else query
    return chunks(db.scalars(query.order_by(documents.c.first_seen_at, documents.c.id)).all())


def rename_fields(db: Connection, portal_id: int, names: Mapping[str, str]) -> None:
    """As the latest wrapper has renamed them."""
    for chunk in chunks(ids(db, portal_id)):
        rows = load(db, chunk).values()
        save(db, [replace(row, listed={names.get(k, k): v for k, v in row.listed.items()}) for row in rows])
    carry_over(db, portal_id)


def with_unread_pages(db: Connection, portal_id: int, wrapper_id: int, before: float) -> list[int]:
    """Those whose page was last asked for before that time, or read by an earlier wrapper. Filed first."""
    was_read = records.c.page_state.in_([PageState.READ, PageState.UNREADABLE])
    is_outdated = was_read & (records.c.page_wrapper_id < wrapper_id)
    query = select(records.c.document_id).where(records.c.portal_id == portal_id, IS_PRESENT)
    query = query.where(records.c.page_id.is_not(None), (records.c.page_read_at < before) | is_outdated)
    return list(db.scalars(query.order_by(~IS_FILED, records.c.page_read_at, records.c.document_id)))
