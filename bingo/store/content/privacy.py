"""Private documents: example files, and what was fetched with a host's credentials.

They are filed like any other, but have an entry in the directory only while their scope is published.
"""

from collections.abc import Collection

from sqlalchemy import Connection, exists, func, select

from bingo.store.search import index
from bingo.store.sql.statements import select_in, upsert
from bingo.store.tables.core import documents, filings
from bingo.store.tables.publishing import published_scopes

FILES = "file:"

_PUBLISHED = select(published_scopes.c.name)
IS_PUBLIC = documents.c.private_scope.is_(None) | documents.c.private_scope.in_(_PUBLISHED)


def published(db: Connection) -> dict[str, bool]:
    """Each published scope, and whether all of its documents are indexed."""
    return dict(db.execute(select(published_scopes.c.name, published_scopes.c.is_indexed)).all())


def publish(db: Connection, scope: str, *, is_indexed: bool) -> None:
    upsert(db, published_scopes, [{"name": scope, "is_indexed": is_indexed}], ["is_indexed"])


def unpublish(db: Connection, scope: str) -> None:
    db.execute(published_scopes.delete().where(published_scopes.c.name == scope))
    index.remove(db, in_scope(db, scope))


def in_scope(db: Connection, scope: str) -> list[int]:
    return list(db.scalars(select(documents.c.id).where(documents.c.private_scope == scope)))


def files(db: Connection) -> dict[int, str]:
    """The URLs of the example files."""
    query = select(documents.c.id, documents.c.url).where(documents.c.private_scope == FILES)
    return dict(db.execute(query).all())


def scopes(db: Connection, ids: Collection[int]) -> dict[int, str | None]:
    query = select(documents.c.id, documents.c.private_scope)
    return {row[0]: row[1] for row in select_in(db, query, documents.c.id, ids)}


def hidden(db: Connection, ids: Collection[int]) -> set[int]:
    """Those that are private, and not published."""
    return {id_ for (id_,) in select_in(db, select(documents.c.id).where(~IS_PUBLIC), documents.c.id, ids)}


def count_hidden(db: Connection) -> dict[str, int]:
    """By scope, the filed documents that privacy keeps out of the directory."""
    is_filed = exists().where(filings.c.document_id == documents.c.id)
    query = select(documents.c.private_scope, func.count()).group_by(documents.c.private_scope)
    return dict(db.execute(query.where(documents.c.private_scope > "", ~IS_PUBLIC, is_filed)).all())
