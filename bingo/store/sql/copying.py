"""Copying a whole database, from and to either engine."""

import pkgutil
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from importlib import import_module
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, select

from bingo.errors import InputError
from bingo.store import tables
from bingo.store.search import plain_words
from bingo.store.sql.database import Store
from bingo.store.sql.statements import Values
from bingo.store.tables.core import metadata

_ROWS = 1000
_FEWER_ROWS = {"model_parts": 20}  # where each is large


def all_tables() -> list[Table]:
    """In the order of their foreign keys."""
    for module in pkgutil.iter_modules(tables.__path__, f"{tables.__name__}."):
        import_module(module.name)
    return list(metadata.sorted_tables)


def copy(source: Store, target: Store) -> dict[str, int]:
    """Copy a consistent snapshot, all or nothing. Returns the number of rows by table."""
    counts = {table.name: 0 for table in all_tables()}
    with target.transaction() as writing, closing(_batches(source)) as batches:
        if any(writing.execute(select(table).limit(1)).first() for table in all_tables()):
            raise InputError(f"The database {target.name} is not empty, and was left as it is.")
        for table, rows in batches:
            writing.execute(table.insert(), rows)
            counts[table.name] += len(rows)
    is_indexed = source.retry_transaction(plain_words.is_indexed)
    target.retry_transaction(lambda db: plain_words.set_indexed(db, is_indexed))
    return counts


def _batches(source: Store) -> Generator[tuple[Table, list[dict[str, Any]]]]:
    """A generator, so that an error's message names the database that caused it."""
    with source.snapshot() as reading:
        for table in all_tables():
            yield from ((table, rows) for rows in _batches_of(reading, table))


def _batches_of(db: Connection, table: Table) -> Iterator[list[dict[str, Any]]]:
    """One query per batch, since PyMySQL cannot close a streamed result whose connection is lost."""
    key = list(table.primary_key)
    query = first = select(table).order_by(*key).limit(_FEWER_ROWS.get(table.name, _ROWS))
    while rows := [dict(row) for row in db.execute(query).mappings()]:
        yield rows
        query = first.where(_after(key, rows[-1]))


def _after(key: Sequence[ColumnElement[Any]], row: Values) -> ColumnElement[bool]:
    """Spelled out, since MariaDB uses no index to compare tuples."""
    column, *rest = key
    value: object = row[column.name]
    return (column >= value) & ((column > value) | _after(rest, row)) if rest else column > value
