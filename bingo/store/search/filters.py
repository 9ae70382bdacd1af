"""The filters of a search, as SQL conditions."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, String, exists, func, select

from bingo.model.document import DocumentKind
from bingo.store.crawl import links
from bingo.store.tables.core import documents, entries, filings

_ID = entries.c.document_id


@dataclass(frozen=True)
class Filters:
    topics: tuple[tuple[int, ...], ...] = ()  # a document is in one topic of each group
    host: str | None = None  # with its subdomains, and on any port unless it names one
    kind: DocumentKind | None = None
    media_types: tuple[str, ...] = ()
    source: str | None = None
    since: date | None = None
    until: date | None = None
    linking_to: int | None = None
    linked_from: int | None = None
    other_than: int | None = None

    def conditions(self, db: Connection, *, leading: bool) -> Iterator[ColumnElement[bool]]:
        """Conditions on `entries`. They are `leading` if the query has no words, and so starts from them."""
        for group in self.topics:
            filed = select(filings.c.document_id).where(filings.c.topic_id.in_(group))
            yield _ID.in_(filed) if leading else _holds(filed.where(filings.c.document_id == _ID))
        if facts := list(self._facts()):
            fitting = select(documents.c.id).where(*facts)
            yield _ID.in_(fitting) if leading and self.host else _holds(fitting.where(documents.c.id == _ID))
        if self.linking_to is not None:
            yield _among(links.leading_to(db, self.linking_to), leading)
        if self.linked_from is not None:
            yield _among(links.reached_from(self.linked_from), leading)
        if self.other_than is not None:
            yield entries.c.document_id != self.other_than

    def _facts(self) -> Iterator[ColumnElement[bool]]:
        if self.host:
            yield documents.c.url.contains(self.host)  # a cheap test that rules out most rows
            rest = func.substr(documents.c.url, func.instr(documents.c.url, "://") + 3)
            host = func.substr(rest, 1, func.instr(rest, "/") - 1, type_=String)
            yield documents.c.url.startswith("http") & (func.instr("." + host + ":", f".{self.host}:") > 0)
        if self.kind:
            yield documents.c.kind == self.kind
        if self.media_types:
            yield documents.c.media_type.in_(self.media_types)
        if self.source:
            yield documents.c.source == self.source
        if self.since:
            yield documents.c.modified_at >= datetime.combine(self.since, time.min)
        if self.until:
            yield documents.c.modified_at <= datetime.combine(self.until, time.max)


def _holds(query: Select[Any]) -> ColumnElement[bool]:
    return exists(query.correlate(entries))


def _among(ids: Select[Any], leading: bool) -> ColumnElement[bool]:
    """Without the "+ 0", SQLite might start from these ids, and run a full-text search for each."""
    return (_ID if leading else _ID + 0).in_(ids)
