"""Full-text queries for SQLite and MySQL, written so that both find the same entries."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import BINARY, ColumnElement, Connection, cast, column, func, literal_column, or_, table
from sqlalchemy.dialects.mysql import match

from bingo.store.search.index import spelled
from bingo.store.tables.core import entries

FTS5 = table("entry_terms", column("rowid"), column("terms"))


@dataclass(frozen=True)
class Phrase:
    """Terms that follow each other. A word is a phrase of one."""

    terms: tuple[str, ...]
    as_prefix: bool = False  # a single term also matches as a prefix

    def needle(self, language: str) -> str:
        """What the tokens of an entry contain if it has the phrase."""
        tokens = spelled(self.terms, language)
        return tokens[:-1] if self.as_prefix else tokens


Alternatives = tuple[Phrase, ...]


@dataclass(frozen=True)
class Words:
    """What an entry in one language must have, and must not."""

    all_of: Sequence[Alternatives]
    none_of: Sequence[Phrase] = ()  # the engines take these only beside something to look for
    language: str = ""  # as the index writes it

    def admit(self, tokens: str) -> bool:
        def has_any(phrases: Sequence[Phrase]) -> bool:
            return any(phrase.needle(self.language) in tokens for phrase in phrases)

        return all(map(has_any, self.all_of)) and not has_any(self.none_of)


@dataclass(frozen=True)
class FullTextQuery:
    """The parts of a query on the table that the engine searches."""

    entry_id: ColumnElement[Any]
    conditions: Sequence[ColumnElement[Any]]
    score: ColumnElement[Any]  # by the engine's own measure


def matching(db: Connection, words: Words) -> FullTextQuery:
    return _in_sqlite(words) if db.dialect.name == "sqlite" else _in_mysql(words)


def _in_sqlite(words: Words) -> FullTextQuery:
    def quoted(phrase: Phrase) -> str:
        return f'"{phrase.needle(words.language).strip()}"{"*" * phrase.as_prefix}'

    wanted = " AND ".join(f"({' OR '.join(map(quoted, each))})" for each in words.all_of)
    expression = " NOT ".join([f"({wanted})", *map(quoted, words.none_of)])
    return FullTextQuery(
        FTS5.c.rowid, [FTS5.c.terms.match(expression)], -func.bm25(literal_column(FTS5.name))
    )


def _in_mysql(words: Words) -> FullTextQuery:
    """Phrases are matched as substrings: InnoDB's phrase search is slower, and ignores gaps."""

    def tokens(phrase: Phrase) -> list[str]:
        return [token + "*" * phrase.as_prefix for token in phrase.needle(words.language).split()]

    def has(phrase: Phrase) -> ColumnElement[bool]:
        return func.instr(cast(entries.c.terms, BINARY), phrase.needle(words.language)) > 0

    def required(each: Alternatives) -> list[str]:
        if len(each) == 1:
            return [f"+{token}" for token in tokens(each[0])]
        return [f"+({' '.join(dict.fromkeys(max(tokens(phrase), key=len) for phrase in each))})"]

    parts = [part for each in words.all_of for part in required(each)]
    parts += [f"-{tokens(phrase)[0]}" for phrase in words.none_of if len(phrase.terms) == 1]
    score = match(entries.c.terms, against=" ".join(dict.fromkeys(parts))).in_boolean_mode()
    present = [or_(*map(has, each)) for each in words.all_of if any(len(one.terms) > 1 for one in each)]
    absent = [~has(phrase) for phrase in words.none_of if len(phrase.terms) > 1]
    return FullTextQuery(entries.c.id, [score, *present, *absent], score)
