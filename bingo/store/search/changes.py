"""The log of changes to the directory, which another index can follow."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import Boolean, Connection, column, exists, func, select, table

from bingo.store.columns import TIME, now
from bingo.store.tables.core import entries, filings
from bingo.store.tables.search import changes

_FEED = table(
    "bingo_changes",
    column("number"),
    column("document_id"),
    column("noted_at", TIME),
    column("removed", Boolean),
)


@dataclass(frozen=True)
class Change:
    number: int
    document_id: int
    noted_at: datetime
    removed: bool  # the document is out of the directory now, whatever this change was


def note(db: Connection, document_ids: Collection[int]) -> None:
    if document_ids:
        time = now()
        db.execute(changes.insert(), [{"document_id": id_, "noted_at": time} for id_ in document_ids])


def log_topic_changes(db: Connection, topic_ids: Collection[int]) -> None:
    """Log a change for each document that is filed under these topics."""
    if topic_ids:
        listed = select(filings.c.document_id).join(entries, entries.c.document_id == filings.c.document_id)
        note(db, set(db.scalars(listed.where(filings.c.topic_id.in_(topic_ids)))))


def after(db: Connection, number: int, limit: int) -> list[Change]:
    query = select(_FEED).where(_FEED.c.number > number).order_by(_FEED.c.number).limit(limit)
    return [Change(n, id_, at.replace(tzinfo=UTC), gone) for n, id_, at, gone in db.execute(query)]


def latest(db: Connection) -> int:
    return db.scalar(select(func.max(changes.c.id))) or 0


def has_removal_after(db: Connection, number: int) -> bool:
    is_listed = exists().where(entries.c.document_id == changes.c.document_id)
    return db.scalar(select(changes.c.id).where(changes.c.id > number, ~is_listed).limit(1)) is not None
