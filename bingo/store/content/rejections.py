"""What an administrator has rejected: pages, whatever topics there are or will be, and portals."""

from collections.abc import Collection

from sqlalchemy import Connection, select

from bingo.store.portals.portals import PortalState
from bingo.store.sql.statements import select_in, upsert
from bingo.store.tables.portals import portals
from bingo.store.tables.publishing import rejections


def add(db: Connection, document_id: int) -> None:
    upsert(db, rejections, [{"document_id": document_id}])


def remove(db: Connection, document_id: int) -> None:
    db.execute(rejections.delete().where(rejections.c.document_id == document_id))


def ids(db: Connection) -> set[int]:
    return set(db.scalars(select(rejections.c.document_id)))


def among(db: Connection, document_ids: Collection[int]) -> set[int]:
    return {id_ for (id_,) in select_in(db, select(rejections), rejections.c.document_id, document_ids)}


def has_portal(db: Connection, portal_id: int) -> bool:
    decision: str | None = db.scalar(select(portals.c.decision).where(portals.c.id == portal_id))
    return decision == PortalState.REJECTED
