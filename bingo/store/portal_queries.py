"""The queries that each portal was asked, and the mapping from which they are made."""

from collections.abc import Iterable
from dataclasses import asdict
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Table, select

from bingo.store.columns import now
from bingo.store.portal_tables import ontology_index, portal_matches, portal_queries
from bingo.store.statements import upsert
from bingo.urls import key
from ontology import Kind, Relation
from portal_wrapping.matching import Match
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
    _replace(db, portal_queries, portal_id, [])


def save_mapping(db: Connection, portal_id: int, index: Iterable[Relation], matches: Iterable[Match]) -> None:
    _replace(db, ontology_index, portal_id, map(asdict, index))
    _replace(db, portal_matches, portal_id, map(asdict, matches))


def matches(db: Connection, portal_id: int) -> list[Match]:
    query = select(*portal_matches.c["term", "parameter", "value", "weight", "how"])
    query = query.where(portal_matches.c.portal_id == portal_id).order_by(portal_matches.c.id)
    return [Match(*row) for row in db.execute(query)]


def indexed_relations(db: Connection, word: str) -> list[Relation]:
    query = select(*ontology_index.c["kind", "other", "weight"]).where(ontology_index.c.word == word)
    return [Relation(word, Kind(kind), other, weight) for kind, other, weight in db.execute(query)]


def _replace(db: Connection, table: Table, portal_id: int, rows: Iterable[dict[str, Any]]) -> None:
    db.execute(table.delete().where(table.c.portal_id == portal_id))
    if new := [row | {"portal_id": portal_id} for row in rows]:
        db.execute(table.insert(), new)
