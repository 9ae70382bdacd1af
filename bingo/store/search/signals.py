"""Ranking signals other than the text. Each is at most 1, so that they can be mixed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Double, case, func, literal, select, text, type_coerce

from bingo.store.columns import TIME, now
from bingo.store.site.feedback import FeedbackKind, FeedbackState
from bingo.store.tables.core import documents, entries, filings
from bingo.store.tables.search import feedback

DATES = {"modified": documents.c.modified_at, "new": documents.c.changed_at}
_DAYS_TO_HALF = 30.0
_VOTES_TO_HALF = 3.0
_ID = entries.c.document_id


@dataclass(frozen=True)
class SignalMix:
    """A weighted sum of signals. Confidence and authority are the best among `topics`, or among all."""

    weights: Mapping[str, float]
    topics: Collection[int] = ()
    present: datetime = field(default_factory=now)  # the same for all statements of a search

    @property
    def alone(self) -> str | None:
        """The signal, if there is just one."""
        return next(iter(self.weights)) if len(self.weights) == 1 else None

    def score(self, db: Connection) -> ColumnElement[Any]:
        parts = (weight * self._signal(db, name) for name, weight in self.weights.items())
        return type_coerce(sum(parts, literal(0.0)), Double)

    def order(self, db: Connection) -> list[ColumnElement[Any]]:
        """A date alone is compared as it is, which is quicker and loses no precision."""
        return [(_of_document(DATES[self.alone]) if self.alone in DATES else self.score(db)).desc()]

    def _signal(self, db: Connection, name: str) -> ColumnElement[Any]:
        if name in DATES:
            age = func.abs(_days_between(db, DATES[name], literal(self.present, TIME)))
            return _of_document(_DAYS_TO_HALF / (_DAYS_TO_HALF + age))
        return _votes() if name == "feedback" else self._filed(name)

    def _filed(self, name: str) -> ColumnElement[Any]:
        best = select(func.coalesce(func.max(filings.c[name]), 0.0)).where(filings.c.document_id == _ID)
        if self.topics:  # the "+ 0" keeps the engine from using the index by topic
            best = best.where((filings.c.topic_id + 0).in_(self.topics))
        return best.correlate(entries).scalar_subquery()


def _of_document(value: ColumnElement[Any]) -> ColumnElement[Any]:
    return select(value).where(documents.c.id == _ID).correlate(entries).scalar_subquery()


def _days_between(
    db: Connection, when: ColumnElement[Any], present: ColumnElement[Any]
) -> ColumnElement[Any]:
    if db.dialect.name == "sqlite":
        return func.julianday(present) - func.julianday(when)
    return func.timestampdiff(text("MICROSECOND"), when, present) / 864e8


def _votes() -> ColumnElement[Any]:
    """Between -1 and 1. Only ratings that an administrator has accepted count."""
    vote = case({FeedbackKind.USEFUL: 1, FeedbackKind.USELESS: -1}, value=feedback.c.kind, else_=0)
    net = func.coalesce(func.sum(vote), 0)
    query = select(net / (func.abs(net) + _VOTES_TO_HALF)).correlate(entries)
    query = query.where(feedback.c.state == FeedbackState.ACCEPTED, feedback.c.document_id == _ID)
    return query.scalar_subquery()
