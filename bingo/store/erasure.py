"""Deleting documents for good, with all that hangs on them."""

from collections.abc import Collection

from sqlalchemy import Connection, select

from bingo.store import directory, index, watches
from bingo.store.documents import copies_of
from bingo.store.frontier import State
from bingo.store.portal_tables import records
from bingo.store.statements import chunks
from bingo.store.tables import documents, examples, links, texts, urls


def documents_beginning(db: Connection, beginning: str) -> dict[int, str]:
    """The URLs by id. In SQLite the case of letters is ignored, so the caller looks again."""
    query = select(documents.c.id, documents.c.url)
    return dict(db.execute(query.where(documents.c.url.startswith(beginning, autoescape=True))).all())


def places_beginning(db: Connection, beginning: str) -> dict[int, str]:
    query = select(urls.c.id, urls.c.url).where(urls.c.url.startswith(beginning, autoescape=True))
    return dict(db.execute(query).all())


def erase(db: Connection, ids: Collection[int]) -> None:
    directory.refile(db, ids, [])
    index.remove(db, ids)
    watches.forget(db, ids)
    watches.hasten(db, copies_of(db, ids))
    owners = (examples.c.document_id, records.c.document_id, texts.c.document_id, links.c.source_id)
    for chunk in chunks(ids):
        for column in (*owners, documents.c.id):
            db.execute(column.table.delete().where(column.in_(chunk)))


def refuse(db: Connection, ids: Collection[int], reason: str) -> None:
    """Like any refused place, these are queued again once the settings allow them."""
    for chunk in chunks(ids):
        statement = urls.update().where(urls.c.id.in_(chunk))
        db.execute(statement.values(state=State.REFUSED, outcome=reason, redirect_id=None))
