"""The queries that each portal was asked."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, select

from bingo.model.urls import key
from bingo.store.columns import now
from bingo.store.portals import record_hits
from bingo.store.portals.record_hits import query_id
from bingo.store.sql.statements import upsert
from bingo.store.tables.portals import portal_queries
from portal_wrapping.queries import QueryProgress

_MAX_BYTES = 2 * 2**20


def save(db: Connection, portal_id: int, changed: Iterable[QueryProgress]) -> None:
    common = {"portal_id": portal_id, "asked_at": now()}
    rows = [common | {"id": key(repr(each.query.values)), "progress": _storable(each)} for each in changed]
    upsert(db, portal_queries, rows, ["progress", "asked_at"])


def _storable(progress: QueryProgress) -> dict[str, Any]:
    """A request for the next page that is too large to store is forgotten."""
    whole = asdict(progress)
    return whole if len(json.dumps(whole)) <= _MAX_BYTES else whole | {"following": None}


def history(db: Connection, portal_id: int) -> list[tuple[QueryProgress, datetime]]:
    query = select(portal_queries).where(portal_queries.c.portal_id == portal_id)
    # MySQL 8 sorts whole rows, and fails where one is larger than its buffer.
    rows = sorted(db.execute(query), key=lambda row: (row.asked_at, row.id))
    return [(QueryProgress.from_dict(row.progress), row.asked_at) for row in rows]


def forget(db: Connection, portal_id: int) -> None:
    record_hits.forget(db, [query_id(portal_id, each.query.values) for each, _ in history(db, portal_id)])
    db.execute(portal_queries.delete().where(portal_queries.c.portal_id == portal_id))
