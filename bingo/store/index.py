"""The full-text index of the directory.

Both engines index the plain text for those who write SQL. bingo itself searches its own terms,
each with a prefix, because InnoDB would drop short words and its own stop words.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Select, column, exists, func, literal_column, select, table
from sqlalchemy.dialects.mysql import match

from bingo.store.statements import chunks, select_in
from bingo.store.tables import entries, filings

_PREFIX = "zz"


@dataclass(frozen=True)
class Entry:
    document_id: int
    title: str
    text: str
    terms: Sequence[str]


@dataclass(frozen=True)
class Wanted:
    term: str
    as_beginning: bool = False  # also of longer terms


def indexed(db: Connection, ids: Collection[int]) -> set[int]:
    return {id_ for (id_,) in select_in(db, select(entries.c.document_id), entries.c.document_id, ids)}


def remove(db: Connection, ids: Collection[int]) -> None:
    for chunk in chunks(ids):
        db.execute(entries.delete().where(entries.c.document_id.in_(chunk)))


def add(db: Connection, batch: Iterable[Entry]) -> None:
    if rows := [vars(entry) | {"terms": f" {_PREFIX}".join(["", *entry.terms])} for entry in batch]:
        db.execute(entries.insert(), rows)


def find(
    db: Connection, wanted: Sequence[Wanted], topics: Iterable[Collection[int]], limit: int
) -> dict[int, float]:
    """The best documents that have all the terms and are in one topic of each group, with their scores."""
    query = _sqlite_query(wanted) if db.dialect.name == "sqlite" else _mysql_query(wanted)
    for group in topics:
        query = query.where(
            exists().where(filings.c.document_id == entries.c.document_id, filings.c.topic_id.in_(group))
        )
    return dict(db.execute(query.order_by(column("score").desc(), entries.c.id).limit(limit)).all())


def _sqlite_query(wanted: Sequence[Wanted]) -> Select[Any, Any]:
    index = table("entry_terms", column("rowid"), column("terms"))
    words = " ".join(f'"{_PREFIX}{one.term}"{"*" * one.as_beginning}' for one in wanted)
    score = (-func.bm25(literal_column("entry_terms"))).label("score")
    found = index.join(entries, entries.c.id == index.c.rowid)
    return select(entries.c.document_id, score).select_from(found).where(index.c.terms.match(words))


def _mysql_query(wanted: Sequence[Wanted]) -> Select[Any, Any]:
    words = " ".join(f"+{_PREFIX}{one.term}{'*' * one.as_beginning}" for one in wanted)
    score = match(entries.c.terms, against=words).in_boolean_mode()
    return select(entries.c.document_id, score.label("score")).where(score)
