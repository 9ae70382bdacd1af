"""The queries that each portal was asked."""

from collections.abc import Iterable
from dataclasses import asdict
from datetime import datetime

from sqlalchemy import Connection, select

from bingo.store.columns import now
from bingo.store.portal_tables import portal_queries
from bingo.store.statements import upsert
from bingo.urls import key
from portal_wrapping.queries import Progress


def save(db: Connection, portal_id: int, changed: Iterable[Progress]) -> None:
    common = {"portal_id": portal_id, "asked_at": now()}
    rows = [common | {"id": key(repr(each.query.values)), "progress": asdict(each)} for each in changed]
    upsert(db, portal_queries, rows, ["progress", "asked_at"])


def history(db: Connection, portal_id: int) -> list[tuple[Progress, datetime]]:
    query = select(portal_queries).where(portal_queries.c.portal_id == portal_id)
    rows = db.execute(query.order_by(portal_queries.c.asked_at, portal_queries.c.id))
    return [(Progress.from_dict(row.progress), row.asked_at) for row in rows]


def forget(db: Connection, portal_id: int) -> None:
    db.execute(portal_queries.delete().where(portal_queries.c.portal_id == portal_id))
