"""The full-text index of the directory: writing it, and reading back its terms.

Both engines index the plain text for those who write SQL. bingo itself searches its own terms,
each spelled as a token with a prefix, because InnoDB would drop short words and its own stop words.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, func, select

from bingo.store.search import changes
from bingo.store.sql.statements import delete_in, insert_joined, select_in
from bingo.store.tables.core import entries

GAP = ""  # a term that no phrase matches across

_PREFIX = "zz"
_LONGEST_TOKEN = 84  # InnoDB ignores longer ones
_BEGINNING = func.substr(entries.c.terms, 1, 50_000)  # ranking reads no more of a long text


@dataclass(frozen=True)
class IndexEntry:
    document_id: int
    title: str
    text: str
    terms: Sequence[str]


@lru_cache(maxsize=20_000)
def token(term: str) -> str:
    """A term in ASCII, so that neither engine's tokenizer or collation affects it."""
    return f"{_PREFIX}{term}" if term.isascii() else f"zx{term.encode().hex()}"[:_LONGEST_TOKEN]


def spelled(terms: Sequence[str]) -> str:
    """The tokens, with a space on either side of each."""
    plain = f" {_PREFIX}".join(["", *terms]) + " "
    return plain if plain.isascii() else " ".join(["", *map(token, terms), ""])


def indexed(db: Connection, ids: Collection[int]) -> set[int]:
    return {id_ for (id_,) in select_in(db, select(entries.c.document_id), entries.c.document_id, ids)}


def add(db: Connection, batch: Iterable[IndexEntry]) -> None:
    """An entry replaces its document's earlier one, unless they are the same."""
    rows = {entry.document_id: (entry.title, entry.text, spelled(entry.terms)) for entry in batch}
    query = select(entries.c.document_id, entries.c.title, entries.c.text, entries.c.terms)
    earlier = {id_: tuple(row) for id_, *row in select_in(db, query, entries.c.document_id, rows)}
    if new := {id_: row for id_, row in rows.items() if row != earlier.get(id_)}:
        delete_in(db, entries.c.document_id, new.keys() & earlier.keys())
        insert_joined(db, entries, [(None, id_, *row) for id_, row in new.items()])
        changes.note(db, new)


def replace_terms(db: Connection, terms: Mapping[int, Sequence[str]]) -> None:
    """Replace the terms by document id. Entries keep their ids, and no change is logged."""
    rows = select_in(db, select(entries), entries.c.document_id, terms)
    new: list[tuple[Any, ...]] = [
        (*row[:-1], tokens) for row in rows if (tokens := spelled(terms[row.document_id])) != row.terms
    ]
    delete_in(db, entries.c.document_id, [row[1] for row in new])
    insert_joined(db, entries, new)


def count(db: Connection) -> int:
    return db.execute(select(func.count(entries.c.document_id))).scalar_one()


def following(db: Connection, number: int, limit: int) -> dict[int, int]:
    """The document ids of the entries after entry `number`, by entry id."""
    query = select(entries.c.id, entries.c.document_id).where(entries.c.id > number)
    return dict(db.execute(query.order_by(entries.c.id).limit(limit)).all())


def purge(db: Connection) -> None:
    """Merge FTS5's segments. Until then, it keeps the words of deleted entries."""
    for name in ("entry_terms", "entry_words") if db.dialect.name == "sqlite" else ():
        db.exec_driver_sql(f"INSERT INTO {name} ({name}) VALUES ('optimize')")


def remove(db: Connection, ids: Collection[int]) -> None:
    present = indexed(db, ids)
    delete_in(db, entries.c.document_id, present)
    changes.note(db, present)


def log_refiled(db: Connection, ids: Collection[int]) -> None:
    """Log a change of topics. Documents that are not indexed yet are logged when they are."""
    changes.note(db, indexed(db, ids))


def token_counts(db: Connection, ids: Collection[int]) -> dict[int, Counter[str]]:
    rows = select_in(db, select(entries.c.document_id, _BEGINNING), entries.c.document_id, ids)
    return {id_: Counter(terms.split()) for id_, terms in rows}


def sample(db: Connection, size: int) -> Iterator[list[str]]:
    """The tokens of some entries. Ids are hashes, so the lowest are a random sample, in any engine."""
    query = select(_BEGINNING).order_by(entries.c.document_id).limit(size)
    return (terms.split() for terms in db.scalars(query))
