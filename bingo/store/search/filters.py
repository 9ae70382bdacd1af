"""The filters of a search, as SQL conditions."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, String, exists, extract, func, select

from bingo.model.document import DocumentKind
from bingo.store.crawl import links
from bingo.store.search.fields import FieldFilter, known_names, value_of
from bingo.store.tables.core import documents, entries, filings
from bingo.store.tables.values import field_values

_ID = entries.c.document_id
_AFTER_SCHEME = func.substr(documents.c.url, func.instr(documents.c.url, "://") + 3)
HOST = func.substr(_AFTER_SCHEME, 1, func.instr(_AFTER_SCHEME, "/") - 1, type_=String)


@dataclass(frozen=True)
class Filters:
    topics: tuple[tuple[int, ...], ...] = ()  # a document is in one topic of each group
    host: str | None = None  # with its subdomains, and on any port unless it names one
    kind: DocumentKind | None = None
    media_types: tuple[str, ...] = ()
    source: str | None = None
    since: date | None = None
    until: date | None = None
    changed: tuple[date | None, date | None] = (None, None)  # like `since` and `until`, for what is new
    language: str | None = None
    year: int | None = None
    fields: tuple[FieldFilter, ...] = ()
    linking_to: int | None = None
    linked_from: int | None = None
    other_than: int | None = None

    def conditions(self, db: Connection, *, leading: bool) -> Iterator[ColumnElement[bool]]:
        """Conditions on `entries`. They are `leading` if the query has no words, and so starts from them."""
        for group in self.topics:
            filed = select(filings.c.document_id).where(filings.c.topic_id.in_(group))
            yield _ID.in_(filed) if leading else _holds(filed.where(filings.c.document_id == _ID))
        if facts := list(self.facts()):
            fitting = select(documents.c.id).where(*facts)
            yield _ID.in_(fitting) if leading and self.host else _holds(fitting.where(documents.c.id == _ID))
        if self.year is not None:
            yield _holds(select(documents.c.id).where(documents.c.id == _ID, year_of(db) == self.year))
        for field in self.fields:
            having = _among(field.documents(db), leading)
            yield ~having if field.excludes else having
        if self.linking_to is not None:
            yield _among(links.leading_to(db, self.linking_to), leading)
        if self.linked_from is not None:
            yield _among(links.reached_from(self.linked_from), leading)
        if self.other_than is not None:
            yield entries.c.document_id != self.other_than

    def facts(self) -> Iterator[ColumnElement[bool]]:
        """Conditions on `documents`."""
        if self.host:
            yield documents.c.url.contains(self.host)  # a cheap test that rules out most rows
            yield documents.c.url.startswith("http") & (func.instr("." + HOST + ":", f".{self.host}:") > 0)
        if self.kind:
            yield documents.c.kind == self.kind
        if self.media_types:
            yield documents.c.media_type.in_(self.media_types)
        if self.source:
            yield documents.c.source == self.source
        if self.language:
            yield documents.c.language == self.language
        yield from _period(documents.c.modified_at, self.since, self.until)
        yield from _period(documents.c.changed_at, *self.changed)


def year_of(db: Connection) -> ColumnElement[Any]:
    """A document's field `year`, or else the year in which it was published."""
    published = extract("year", documents.c.published)
    if not (names := known_names(db, ["year"])):
        return published
    return func.coalesce(value_of(db, documents.c.id, names, func.min, field_values.c.number), published)


def _period(
    when: ColumnElement[Any], since: date | None, until: date | None
) -> Iterator[ColumnElement[bool]]:
    if since:
        yield when >= datetime.combine(since, time.min)
    if until:
        yield when <= datetime.combine(until, time.max)


def _holds(query: Select[Any]) -> ColumnElement[bool]:
    return exists(query.correlate(entries))


def _among(ids: Select[Any], leading: bool) -> ColumnElement[bool]:
    """Without the "+ 0", SQLite might start from these ids, and run a full-text search for each."""
    return (_ID if leading else _ID + 0).in_(ids)
