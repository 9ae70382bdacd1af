"""The full-text index of the directory: writing it, and reading back its terms.

bingo searches its own terms, each spelled as a token with a prefix, because InnoDB would drop short words
and its own stop words.
The prefix also names the language, so that a query read in one language finds only entries in that one.
The project's own language is written as "".
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, LargeBinary, cast, func, select

from bingo.model.values import Values
from bingo.store.content import properties
from bingo.store.search import changes, plain_words, value_index
from bingo.store.sql.statements import among, delete_in, insert_joined, select_in
from bingo.store.tables.core import entries
from bingo.store.tables.search import vectors

GAP = ""  # a term that no phrase matches across
IN_HEADING = "0h0"  # before the term of an identifier that names a section

_LANGUAGE = "index language "  # a property for each other language that an entry has had
_LONGEST_TOKEN = 84  # InnoDB ignores longer ones
_RANKED_CHARACTERS = 200_000  # of an entry's tokens
_SAMPLED_CHARACTERS = 50_000


@dataclass(frozen=True)
class IndexEntry:
    document_id: int
    title: str
    text: str
    terms: Sequence[str]
    language: str = ""
    values: Values = field(default_factory=dict)


@lru_cache(maxsize=20_000)
def token(term: str, language: str = "") -> str:
    """A term in ASCII, so that neither engine's tokenizer or collation affects it."""
    spelling = f"z{term}" if term.isascii() else f"x{term.encode().hex()}"
    return f"{f'y{language}' if language else 'z'}{spelling}"[:_LONGEST_TOKEN]


def language_of(token: str) -> str:
    """Of a token, or of an entry's tokens."""
    start = token[:4].lstrip()
    return start[1:3] if start.startswith("y") else ""


def spelled(terms: Sequence[str], language: str = "") -> str:
    """The tokens, with a space on either side of each."""
    plain = f" {token(GAP, language)}".join(["", *terms]) + " "
    return plain if plain.isascii() else " ".join(["", *(token(term, language) for term in terms), ""])


def languages(db: Connection) -> list[str]:
    """Those that entries may have, beside the project's."""
    return properties.names(db, _LANGUAGE)


def _note_languages(db: Connection, batch: Sequence[IndexEntry]) -> None:
    if used := {one.language for one in batch if one.language}:
        for language in sorted(used.difference(languages(db))):
            properties.put(db, _LANGUAGE + language, True)


def indexed(db: Connection, ids: Collection[int]) -> set[int]:
    return {id_ for (id_,) in select_in(db, select(entries.c.document_id), entries.c.document_id, ids)}


def add(db: Connection, batch: Sequence[IndexEntry]) -> None:
    """An entry replaces its document's earlier one, unless they are the same."""
    _note_languages(db, batch)
    rows = {one.document_id: (one.title, one.text, spelled(one.terms, one.language)) for one in batch}
    query = select(entries.c.document_id, entries.c.title, entries.c.text, entries.c.terms)
    earlier = {id_: tuple(row) for id_, *row in select_in(db, query, entries.c.document_id, rows)}
    if new := {id_: row for id_, row in rows.items() if row != earlier.get(id_)}:
        _delete(db, new.keys() & earlier.keys())
        insert_joined(db, entries, [(None, id_, *row) for id_, row in new.items()])
    revalued = value_index.replace(db, {one.document_id: one.values for one in batch}, earlier)
    changes.note(db, [id_ for id_ in rows if id_ in new or id_ in revalued])


def replace_terms(db: Connection, batch: Sequence[IndexEntry]) -> None:
    """Replace only the terms. Entries keep their ids, and no change is logged."""
    _note_languages(db, batch)
    terms = {one.document_id: spelled(one.terms, one.language) for one in batch}
    rows = select_in(db, select(entries), entries.c.document_id, terms)
    new: list[tuple[Any, ...]] = [
        (*row[:-1], tokens) for row in rows if (tokens := terms[row.document_id]) != row.terms
    ]
    delete_in(db, entries.c.document_id, [row[1] for row in new])
    insert_joined(db, entries, new)


def count(db: Connection, after: int = 0) -> int:
    """Of all entries, or of those after an entry's id."""
    query = select(func.count(entries.c.document_id))
    return db.execute(query.where(entries.c.id > after) if after else query).scalar_one()


def following(db: Connection, number: int, limit: int) -> dict[int, int]:
    """The document ids of the entries after entry `number`, by entry id."""
    query = select(entries.c.id, entries.c.document_id).where(entries.c.id > number)
    return dict(db.execute(query.order_by(entries.c.id).limit(limit)).all())


def purge(db: Connection) -> None:
    """Merge FTS5's segments. Until then, it keeps the words of deleted entries."""
    if db.dialect.name != "sqlite":
        return
    for name in ("entry_terms", "entry_words") if plain_words.is_indexed(db) else ("entry_terms",):
        db.exec_driver_sql(f"INSERT INTO {name} ({name}) VALUES ('optimize')")


def remove(db: Connection, ids: Collection[int]) -> None:
    present = indexed(db, ids)
    _delete(db, present)
    value_index.remove(db, present)
    changes.note(db, present)


def _delete(db: Connection, ids: Collection[int]) -> None:
    for table in (entries, vectors):
        delete_in(db, table.c.document_id, ids)


def log_refiled(db: Connection, ids: Collection[int]) -> None:
    """Log a change of topics. Documents that are not indexed yet are logged when they are."""
    changes.note(db, indexed(db, ids))


def tokens(db: Connection, ids: Collection[int], *, whole: bool = False) -> dict[int, str]:
    """As `spelled` wrote them. Of a very long text only the beginning, unless it is wanted `whole`."""
    terms = cast(entries.c.terms, LargeBinary)  # bytes are cut more quickly than characters
    query = select(entries.c.document_id, terms if whole else func.substr(terms, 1, _RANKED_CHARACTERS))
    rows = db.execute(query.where(among(db, entries.c.document_id, ids))).all()
    return {id_: found.decode() for id_, found in rows}


def sample(db: Connection, size: int) -> Iterator[list[str]]:
    """The tokens of some entries. Ids are hashes, so the lowest are a random sample, in any engine."""
    query = select(func.substr(entries.c.terms, 1, _SAMPLED_CHARACTERS)).order_by(entries.c.document_id)
    return (terms.split() for terms in db.scalars(query.limit(size)))


def first_ids(db: Connection, size: int) -> list[int]:
    """A random sample, as above."""
    return list(db.scalars(select(entries.c.document_id).order_by(entries.c.document_id).limit(size)))


def shown_texts(db: Connection, ids: Collection[int]) -> dict[int, str]:
    """Each entry's title, and as much of its text as may be shown."""
    query = select(*entries.c["document_id", "title", "text"]).order_by(entries.c.document_id)
    return {id_: f"{title}\n{text}" for id_, title, text in select_in(db, query, entries.c.document_id, ids)}
