"""The queue of readers' feedback. Nothing in it has any effect until an administrator accepts it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, Row, func, select

from bingo.store.columns import now
from bingo.store.sql.statements import update_in
from bingo.store.tables.search import feedback


class FeedbackKind(StrEnum):
    USEFUL = "useful"  # once accepted, a rating counts in the ranking
    USELESS = "useless"
    WRONG_TOPIC = "wrong-topic"
    SOURCE = "source"
    TOPIC = "topic"


class FeedbackState(StrEnum):
    OPEN = "open"
    ACCEPTED = "accepted"
    DISMISSED = "dismissed"


@dataclass(frozen=True)
class StoredFeedback:
    kind: FeedbackKind
    document_id: int | None = None  # what is rated or reported
    url: str | None = None  # that document's, or the suggested source
    topic: str | None = None  # the wrong one, the one that a source is for, or the suggested one
    better_topic: str | None = None  # in place of the wrong one
    comment: str = ""


@dataclass(frozen=True)
class FeedbackItem:
    id: int
    state: FeedbackState
    given_at: datetime
    remark: StoredFeedback


def add(db: Connection, remark: StoredFeedback) -> int:
    added = db.execute(feedback.insert().values(**vars(remark), state=FeedbackState.OPEN, given_at=now()))
    return added.lastrowid


def list_open(db: Connection, limit: int | None = None) -> list[FeedbackItem]:
    """The oldest first."""
    query = select(feedback).where(feedback.c.state == FeedbackState.OPEN).order_by(feedback.c.id)
    return list(map(_item, db.execute(query.limit(limit))))


def count_open(db: Connection) -> int:
    return db.execute(select(func.count()).where(feedback.c.state == FeedbackState.OPEN)).scalar_one()


def load(db: Connection, id_: int) -> FeedbackItem | None:
    return next(map(_item, db.execute(select(feedback).where(feedback.c.id == id_)).all()), None)


def settle(db: Connection, ids: Collection[int], state: FeedbackState) -> None:
    """Save the decision. Ratings need no more; the caller carries out other feedback."""
    update_in(db, feedback.c.id, ids, state=state)


def rename_topic(db: Connection, old: str, new: str) -> None:
    """Update the open feedback. A suggestion of a new topic keeps the reader's words."""
    is_open = (feedback.c.state == FeedbackState.OPEN) & (feedback.c.kind != FeedbackKind.TOPIC)
    for name in ("topic", "better_topic"):
        db.execute(feedback.update().where(is_open, feedback.c[name] == old).values({name: new}))


def _item(row: Row[*tuple[Any, ...]]) -> FeedbackItem:
    kind = FeedbackKind(row.kind)
    remark = StoredFeedback(kind, row.document_id, row.url, row.topic, row.better_topic, row.comment)
    return FeedbackItem(row.id, FeedbackState(row.state), row.given_at, remark)
