"""Which query gave which record. That shows what to ask again, and which records are missing."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, case, exists, func, select

from bingo.model.urls import key
from bingo.store.portals.portal_records import IS_FILED, IS_PRESENT
from bingo.store.sql.statements import chunks, delete_in, select_in, update_in, upsert
from bingo.store.tables.portals import record_hits as hits
from bingo.store.tables.portals import records
from portal_wrapping.service import Values

_HITS = hits.join(records)


@dataclass(frozen=True)
class DueRecords:
    """Those that a harvest is to see again, and has not seen or missed yet."""

    portal_id: int
    started: float  # the harvest
    wrapper_id: int  # any that an earlier one has read is due
    checked_before: float
    filed_only: bool = False  # of those that are due by their age

    @property
    def condition(self) -> ColumnElement[bool]:
        is_old = records.c.checked_at < self.checked_before
        is_due = (records.c.wrapper_id < self.wrapper_id) | (is_old & IS_FILED if self.filed_only else is_old)
        is_own = records.c.portal_id == self.portal_id
        return is_own & (records.c.checked_at < self.started) & is_due & IS_PRESENT

    @property
    def age(self) -> ColumnElement[float]:
        checked_at = case((records.c.wrapper_id < self.wrapper_id, 0), else_=records.c.checked_at)
        return self.started - checked_at


def query_id(portal_id: int, values: Values) -> int:
    return key(f"{portal_id} {values!r}")


def digests(db: Connection, query: int, ids: Collection[int]) -> dict[int, int]:
    """Of those records that the query has given before."""
    found = select(hits.c.document_id, hits.c.digest).where(hits.c.query_id == query)
    return {row[0]: row[1] for row in select_in(db, found, hits.c.document_id, ids)}


def add(db: Connection, query: int, round_: int, found: Mapping[int, int]) -> None:
    """`found` has the digest of each record."""
    common = {"query_id": query, "round": round_, "is_missed": False}
    rows = [common | {"document_id": id_, "digest": digest} for id_, digest in found.items()]
    upsert(db, hits, rows, ["round", "digest", "is_missed"])


def note_seen(db: Connection, ids: Collection[int], time: float) -> None:
    """A query that has missed one of them merely no longer matches it."""
    for chunk in chunks(ids):
        db.execute(hits.delete().where(hits.c.document_id.in_(chunk), hits.c.is_missed))
    update_in(db, records.c.document_id, ids, checked_at=time, misses=0)


def count(db: Connection, query: int, round_: int) -> int:
    given = select(func.count()).where(hits.c.query_id == query, hits.c.round == round_)
    return db.execute(given).scalar_one()


def missing(db: Connection, query: int, round_: int) -> list[int]:
    """The records that the query gave before, and not in this round."""
    found = select(hits.c.document_id).select_from(_HITS).where(hits.c.query_id == query, IS_PRESENT)
    return list(db.scalars(found.where(hits.c.round != round_)))


def note_missed(db: Connection, query: int, ids: Collection[int]) -> None:
    for chunk in chunks(ids):
        own = hits.update().where(hits.c.query_id == query, hits.c.document_id.in_(chunk))
        db.execute(own.values(is_missed=True))


def remove(db: Connection, query: int, ids: Collection[int]) -> None:
    for chunk in chunks(ids):
        db.execute(hits.delete().where(hits.c.query_id == query, hits.c.document_id.in_(chunk)))


def forget(db: Connection, queries: Collection[int]) -> None:
    delete_in(db, hits.c.query_id, queries)


def ages(db: Connection, due: DueRecords, query: int | None = None) -> dict[int, float]:
    """By query, the summed age of its records that are due."""
    summed = select(hits.c.query_id, func.sum(due.age)).select_from(_HITS).where(due.condition)
    summed = summed if query is None else summed.where(hits.c.query_id == query)
    return {id_: float(age) for id_, age in db.execute(summed.group_by(hits.c.query_id))}


def has_due(db: Connection, due: DueRecords, query: int | None) -> bool:
    """Among a query's records, or with None among those that no query is known to give."""
    given = exists().where(hits.c.document_id == records.c.document_id)
    found = select(records.c.document_id).where(due.condition).limit(1)
    found = found.where(~given) if query is None else found.select_from(_HITS).where(hits.c.query_id == query)
    return db.scalar(found) is not None


def due_ids(db: Connection, due: DueRecords, limit: int) -> list[int]:
    """The longest unchecked first."""
    found = select(records.c.document_id).where(due.condition).limit(limit)
    return list(db.scalars(found.order_by(records.c.checked_at, records.c.document_id)))
