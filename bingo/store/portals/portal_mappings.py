"""Each portal's part of the ontology index, and the mapping that is computed from it."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection, Table, select

from bingo.store.tables.portals import ontology_index, portal_matches
from ontology import Relation, RelationKind
from portal_wrapping.matching import Match


def save(db: Connection, portal_id: int, index: Iterable[Relation], matches: Iterable[Match]) -> None:
    _replace(db, ontology_index, portal_id, map(asdict, index))
    _replace(db, portal_matches, portal_id, map(asdict, matches))


def matches(db: Connection, portal_id: int) -> list[Match]:
    query = select(*portal_matches.c["term", "parameter", "value", "weight", "how"])
    query = query.where(portal_matches.c.portal_id == portal_id).order_by(portal_matches.c.id)
    return [Match(*row) for row in db.execute(query)]


def indexed_relations(db: Connection, word: str) -> list[Relation]:
    query = select(*ontology_index.c["kind", "other", "weight"]).where(ontology_index.c.word == word)
    return [Relation(word, RelationKind(kind), other, weight) for kind, other, weight in db.execute(query)]


def _replace(db: Connection, table: Table, portal_id: int, rows: Iterable[dict[str, Any]]) -> None:
    db.execute(table.delete().where(table.c.portal_id == portal_id))
    if new := [row | {"portal_id": portal_id} for row in rows]:
        db.execute(table.insert(), new)
