"""Documents as the site and the API show them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any

from sqlalchemy import Connection, select

from bingo.model.document import Section
from bingo.model.records import Fields
from bingo.model.values import Values, own_day
from bingo.store.content import documents as stored
from bingo.store.content.directory import filings_of
from bingo.store.content.privacy import IS_PUBLIC
from bingo.store.sql.statements import among, select_in
from bingo.store.tables.core import documents, entries
from bingo.store.tables.portals import portals, records

_record, _page, _entry = documents.alias("record"), documents.alias("page"), entries.alias("page_entry")
_ANY_RECORD = select(records.c.document_id).limit(1)

# Records, each with the page that it points to, where that is in the directory.
RECORD_PAGES = (
    select(records.c.document_id, records.c.page_id)
    .join_from(records, _entry, _entry.c.document_id == records.c.page_id)
    .join(_record, _record.c.id == records.c.document_id)
    .join(_page, (_page.c.id == records.c.page_id) & (_page.c.url == _record.c.url))
)


@dataclass(frozen=True)
class Document:
    id: int
    kind: str  # "page" or "record"
    url: str | None
    title: str
    text: str
    media_type: str
    source: str  # "example", "link" or "portal"
    topics: tuple[str, ...]  # one in each hierarchy at most, the most confident first
    confidence: float | None
    authority: float | None
    changed_at: datetime
    modified_at: datetime
    portal: str | None  # of a record, or of the record that points to this page
    fields: Mapping[str, Any]
    language: str | None  # an ISO 639-1 code
    published: date | None
    values: Mapping[str, Any]  # what a page says of itself, and the typed `fields`
    # `text` is cut to what the page's robots directives allow. Snippets are made from these.
    _whole_text: str = field(default="", repr=False, compare=False)
    _max_snippet: int | None = field(default=None, repr=False, compare=False)
    _sections: tuple[Section, ...] = field(default=(), repr=False, compare=False)

    @property
    def topic(self) -> str | None:
        return next(iter(self.topics), None)


def record_pages(db: Connection, record_ids: Collection[int]) -> dict[int, int]:
    """For the records among these ids, the page that each points to, if that is in the directory."""
    if not has_records(db):
        return {}
    return dict(db.execute(RECORD_PAGES.where(among(db, records.c.document_id, record_ids))).all())


def load(db: Connection, ids: Collection[int]) -> list[Document]:
    """Those that exist, in the order asked for."""
    filed, origins, titles = filings_of(db, ids), _origins(db, ids), stored.titles(db, ids)
    query = select(documents.c.id, documents.c.changed_at, documents.c.modified_at)
    dates = {
        id_: (changed.replace(tzinfo=UTC), modified.replace(tzinfo=UTC))
        for id_, changed, modified in select_in(db, query, documents.c.id, ids)
    }
    return [
        Document(
            id_,
            each.kind.value,
            each.url,
            titles.get(id_, each.title),
            each.showable_text,
            each.media_type,
            each.source.value,
            tuple(filing.path for filing in filed[id_]),
            next((filing.confidence for filing in filed[id_]), None),
            next((filing.authority for filing in filed[id_]), None),
            *dates[id_],
            *origins[id_][:2],
            each.language,
            own_day(origins[id_][2]) or each.published,
            {**each.values, **origins[id_][2]},
            each.text,
            each.max_snippet,
            each.sections,
        )
        for id_, each in stored.load(db, [id_ for id_ in ids if id_ in dates]).items()
    ]


def _origins(db: Connection, ids: Collection[int]) -> dict[int, tuple[str | None, Fields, Values]]:
    """The portal, fields and values of each record, and of each page that a record points to."""
    none: dict[int, tuple[str | None, Fields, Values]] = {id_: (None, {}, {}) for id_ in ids}
    if not has_records(db):
        return none
    pointing = select_in(db, RECORD_PAGES.order_by(records.c.document_id), records.c.page_id, ids)
    record_of = {id_: id_ for id_ in ids} | {page: record for record, page in pointing}
    query = select(records.c.document_id, portals.c.name, records.c.fields, documents.c["values"])
    query = query.join_from(records, portals).join(documents, documents.c.id == records.c.document_id)
    query = query.where(IS_PUBLIC, documents.c.withheld.is_(None))
    rows = {row[0]: row for row in select_in(db, query, records.c.document_id, set(record_of.values()))}
    return none | {
        id_: (rows[of].name, rows[of].fields, rows[of][3] or {})
        for id_, of in record_of.items()
        if of in rows
    }


def has_records(db: Connection) -> bool:
    return db.scalar(_ANY_RECORD) is not None
