"""Deleting old data to free space."""

from datetime import datetime

from sqlalchemy import ColumnElement, Connection, exists, func, select

from bingo.model.document import DocumentKind, Withheld
from bingo.store.columns import packed
from bingo.store.content.topics import ARCHETYPES
from bingo.store.crawl import links
from bingo.store.sql.statements import update_in
from bingo.store.tables.core import documents, examples, filings, texts
from bingo.store.tables.crawl_state import log
from bingo.store.tables.search import changes

PRUNED = "a page whose text was pruned"

_EMPTY = packed("")


def old_log(db: Connection, before: datetime) -> int:
    return db.execute(log.delete().where(log.c.at < before)).rowcount


def old_changes(db: Connection, before: datetime) -> int:
    """Each document's latest change stays, so that a client can catch up from any change number."""
    latest = select(func.max(changes.c.id).label("id")).group_by(changes.c.document_id).subquery()
    superseded = changes.c.id.not_in(select(latest.c.id))
    return db.execute(changes.delete().where(changes.c.noted_at < before, superseded)).rowcount


def gone_pages(before: datetime) -> ColumnElement[bool]:
    return documents.c.gone_at < before


def copies(before: datetime) -> ColumnElement[bool]:
    return (documents.c.withheld == Withheld.COPY) & (documents.c.fetched_at < before)


def rejected_pages(before: datetime) -> ColumnElement[bool]:
    unfiled = ~exists().where(filings.c.document_id == documents.c.id)
    is_classified = documents.c.model_id > 0
    return unfiled & documents.c.withheld.is_(None) & is_classified & (documents.c.fetched_at < before)


def prunable(db: Connection, which: ColumnElement[bool]) -> list[int]:
    """The pages that meet a condition and still have their text, except examples."""
    labelled = exists().where(examples.c.document_id == documents.c.id, examples.c.origin.not_in(ARCHETYPES))
    is_filled = func.length(texts.c.compressed) > len(_EMPTY)
    has_text = exists().where(texts.c.document_id == documents.c.id, is_filled)
    pages = select(documents.c.id).where(documents.c.kind == DocumentKind.PAGE)
    return list(db.scalars(pages.where(which, ~labelled, has_text)))


def drop_texts(db: Connection, ids: list[int]) -> None:
    """The row stays, with its URL, title and dates, so that the page is not found anew."""
    update_in(db, texts.c.document_id, ids, compressed=_EMPTY)
    update_in(db, documents.c.id, ids, barrier=PRUNED, values=None)
    links.forget(db, ids)
