"""The entries' vectors. `index` deletes one with its entry, so what has none is still to be embedded."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from sqlalchemy import Connection, LargeBinary, bindparam, exists, func, select

from bingo.store.content import properties
from bingo.store.sql.statements import select_in
from bingo.store.tables.core import entries
from bingo.store.tables.search import vectors

_MODEL = "vector model"  # a property
_LACKS_ONE = ~exists().where(vectors.c.document_id == entries.c.document_id)

EntryKey = tuple[int, int]
"""The id of an entry, and that of its document."""


class VectorRow(NamedTuple):
    id: int
    document_id: int
    vector: bytes


def model(db: Connection) -> str | None:
    """The name of the one that made them."""
    name: str | None = properties.get(db, _MODEL)
    return name


def use_model(db: Connection, name: str) -> None:
    """The vectors of another one are deleted."""
    if model(db) != name:
        db.execute(vectors.delete())
        properties.put(db, _MODEL, name)


def count_missing(db: Connection) -> int:
    return db.execute(select(func.count(entries.c.document_id)).where(_LACKS_ONE)).scalar_one()


def missing(db: Connection, after: int, limit: int) -> dict[int, int]:
    """The document ids of the entries without a vector that follow entry `after`, by entry id."""
    query = select(entries.c.id, entries.c.document_id).where(entries.c.id > after, _LACKS_ONE)
    return dict(db.execute(query.order_by(entries.c.id).limit(limit)).all())


def save(db: Connection, made: Mapping[EntryKey, bytes]) -> None:
    """Entries that have been removed or replaced in the meantime get none."""
    is_present = (entries.c.id == bindparam("entry")) & (entries.c.document_id == bindparam("document"))
    present = select(entries.c.document_id, bindparam("made", type_=LargeBinary)).where(is_present)
    insert = vectors.insert().from_select(["document_id", "vector"], present)
    insert = insert.prefix_with("OR IGNORE", dialect="sqlite").prefix_with("IGNORE", dialect="mysql")
    for (entry, document), vector in made.items():
        db.execute(insert, {"entry": entry, "document": document, "made": vector})


def latest(db: Connection) -> int:
    return db.scalar(select(func.max(vectors.c.id))) or 0


def ids_after(db: Connection, after: int) -> list[int]:
    return list(db.scalars(select(vectors.c.id).where(vectors.c.id > after).order_by(vectors.c.id)))


def load(db: Connection, ids: Collection[int]) -> Iterator[VectorRow]:
    query = select(vectors).order_by(vectors.c.id)
    return (VectorRow(*row) for row in select_in(db, query, vectors.c.id, ids))
