"""The portal and the fields of each record. The rest is in its document."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, exists, func, select

from bingo.model.document import Withheld
from bingo.store.content.privacy import IS_PUBLIC
from bingo.store.sql.statements import chunks, select_in, upsert
from bingo.store.tables.core import documents, filings, urls
from bingo.store.tables.portals import records

_IS_FILED = exists().where(filings.c.document_id == records.c.document_id)


@dataclass(frozen=True)
class RecordRow:
    document_id: int
    portal_id: int
    wrapper_id: int
    fields: Mapping[str, Any]
    listed_under: Sequence[int] = ()
    page_id: int | None = None


def save(db: Connection, entries: Sequence[RecordRow]) -> None:
    upsert(db, records, list(map(vars, entries)), ["wrapper_id", "fields", "listed_under"])


def load(db: Connection, ids: Collection[int]) -> dict[int, RecordRow]:
    rows = select_in(db, select(records), records.c.document_id, ids)
    return {row.document_id: RecordRow(*row) for row in rows}


def ids(db: Connection, portal_id: int, limit: int | None = None, *, filed_only: bool = False) -> list[int]:
    query = select(records.c.document_id).where(records.c.portal_id == portal_id)
    query = query.where(_IS_FILED) if filed_only else query
    return list(db.scalars(query.order_by(records.c.document_id).limit(limit)))


def counts(db: Connection, portal_id: int | None = None, *, filed_only: bool = False) -> dict[int, int]:
    query = select(records.c.portal_id, func.count()).group_by(records.c.portal_id)
    query = query.where(_IS_FILED) if filed_only else query
    query = query if portal_id is None else query.where(records.c.portal_id == portal_id)
    return dict(db.execute(query).all())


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
    """The ids of all records, in the order found."""
    query = select(records.c.document_id).join(documents)
    query = query.where(documents.c.changed_at >= since) if since else query
    query = query.where(IS_PUBLIC, documents.c.withheld.is_(None)) if public_only else query
    return chunks(db.scalars(query.order_by(documents.c.first_seen_at, documents.c.id)).all())


def rename_fields(db: Connection, portal_id: int, names: Mapping[str, str]) -> None:
    for chunk in chunks(ids(db, portal_id)):
        rows = load(db, chunk).values()
        save(db, [replace(row, fields={names.get(k, k): v for k, v in row.fields.items()}) for row in rows])
