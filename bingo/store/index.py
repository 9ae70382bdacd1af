"""The full-text index of the directory.

Both engines index the plain text for those who write SQL. bingo itself searches its own terms,
each with a prefix, because InnoDB would drop short words and its own stop words.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Select, column, exists, func, literal_column, select, table
from sqlalchemy.dialects.mysql import match

from bingo.store import changes
from bingo.store.statements import chunks, select_in
from bingo.store.tables import entries, filings

GAP = ""  # among terms, where no phrase may run across

_PREFIX = "zz"
_LONGEST_TOKEN = 84  # InnoDB ignores longer ones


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
    present = indexed(db, ids)
    _delete(db, present)
    changes.note(db, present)


def add(db: Connection, batch: Iterable[Entry]) -> None:
    """An entry replaces its document's earlier one, unless they are the same."""
    rows = {entry.document_id: vars(entry) | {"terms": spelled(entry.terms)} for entry in batch}
    query = select(entries.c.document_id, entries.c.title, entries.c.text, entries.c.terms)
    earlier = {row.document_id: row._asdict() for row in select_in(db, query, entries.c.document_id, rows)}
    if new := {id_: row for id_, row in rows.items() if row != earlier.get(id_)}:
        _delete(db, new.keys() & earlier.keys())
        db.execute(entries.insert(), list(new.values()))
        changes.note(db, new)


def note_refiled(db: Connection, ids: Collection[int]) -> None:
    """Their topics have changed. Those that are not indexed yet will be noted when they are."""
    changes.note(db, indexed(db, ids))


def _delete(db: Connection, ids: Collection[int]) -> None:
    for chunk in chunks(ids):
        db.execute(entries.delete().where(entries.c.document_id.in_(chunk)))


def token(term: str) -> str:
    """A term in ASCII, so that neither engine's tokenizer or collation has a say."""
    return f"{_PREFIX}{term}" if term.isascii() else f"zx{term.encode().hex()}"[:_LONGEST_TOKEN]


def spelled(terms: Sequence[str]) -> str:
    """The tokens, with a space on either side of each."""
    plain = f" {_PREFIX}".join(["", *terms]) + " "
    return plain if plain.isascii() else " ".join(["", *map(token, terms), ""])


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
