"""Hashes of parts of texts, for finding the original of a copy."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, select

from bingo.store.sql.statements import select_in, upsert
from bingo.store.tables.core import documents
from bingo.store.tables.crawl_state import fingerprints


def owners(db: Connection, ids: Collection[int]) -> dict[int, int]:
    """The document that each fingerprint was first seen in, unless that is withheld."""
    query = select(fingerprints).join(documents, documents.c.id == fingerprints.c.document_id)
    rows = select_in(db, query.where(documents.c.withheld.is_(None)), fingerprints.c.id, ids)
    return dict(map(tuple, rows))


def save(db: Connection, owner: Mapping[int, int]) -> None:
    rows = [{"id": id_, "document_id": document_id} for id_, document_id in owner.items()]
    upsert(db, fingerprints, rows, ["document_id"])
