"""Full-text queries for SQLite and MySQL, written so that both find the same entries."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import BINARY, ColumnElement, FromClause, cast, column, func, literal_column, table
from sqlalchemy.dialects.mysql import match

from bingo.store.search.index import spelled, token
from bingo.store.tables.core import entries

FTS5 = table("entry_terms", column("rowid"), column("terms"))


@dataclass(frozen=True)
class Phrase:
    """Terms that follow each other. A word is a phrase of one."""

    terms: tuple[str, ...]
    as_prefix: bool = False  # a single term also matches as a prefix


@dataclass(frozen=True)
class Words:
    """A query as it reads in one language."""

    all_of: Sequence[Phrase] = ()
    any_of: Sequence[Phrase] = ()  # single terms
    none_of: Sequence[Phrase] = ()  # needs at least one phrase in the other two
    language: str = ""  # as the index writes it

    def __bool__(self) -> bool:
        return bool(self.all_of or self.any_of)


@dataclass(frozen=True)
class FullTextQuery:
    """The parts of a query on `entries`."""

    source: FromClause
    conditions: Sequence[ColumnElement[Any]]
    score: ColumnElement[Any]  # by the engine's own measure


def in_sqlite(words: Words) -> FullTextQuery:
    def quoted(phrases: Iterable[Phrase]) -> list[str]:
        return [f'"{spelled(each.terms, words.language).strip()}"{"*" * each.as_prefix}' for each in phrases]

    either = [f"({' OR '.join(quoted(words.any_of))})"] if words.any_of else []
    expression = " NOT ".join([f"({' AND '.join(quoted(words.all_of) + either)})", *quoted(words.none_of)])
    return FullTextQuery(
        FTS5.join(entries, entries.c.id == FTS5.c.rowid),
        [FTS5.c.terms.match(expression)],
        -func.bm25(literal_column(FTS5.name)),
    )


def in_mysql(words: Words) -> FullTextQuery:
    """Phrases are matched as substrings: InnoDB's phrase search is slower, and ignores gaps."""

    def tokens(phrases: Iterable[Phrase]) -> list[str]:
        spellings = (
            token(term, words.language) + "*" * one.as_prefix for one in phrases for term in one.terms
        )
        return list(dict.fromkeys(spellings))

    def position(phrase: Phrase) -> ColumnElement[Any]:
        return func.instr(cast(entries.c.terms, BINARY), spelled(phrase.terms, words.language))

    parts = [f"+{each}" for each in tokens(words.all_of)]
    parts += [f"+({' '.join(tokens(words.any_of))})"] if words.any_of else []
    parts += [f"-{each}" for each in tokens(one for one in words.none_of if len(one.terms) == 1)]
    score = match(entries.c.terms, against=" ".join(parts)).in_boolean_mode()
    present = [position(phrase) > 0 for phrase in words.all_of if len(phrase.terms) > 1]
    absent = [position(phrase) == 0 for phrase in words.none_of if len(phrase.terms) > 1]
    return FullTextQuery(entries, [score, *present, *absent], score)
