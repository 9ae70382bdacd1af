"""Copying a whole database, from and to either engine."""

import pkgutil
from collections.abc import Generator
from contextlib import closing
from importlib import import_module
from typing import Any

from sqlalchemy import Table, select

import bingo.store
from bingo.errors import InputError
from bingo.store.database import Store
from bingo.store.tables import metadata

_ROWS = 500
_FEWER_ROWS = {"model_parts": 20}  # where each is large


def all_tables() -> list[Table]:
    """Each after those that it refers to."""
    for module in pkgutil.iter_modules(bingo.store.__path__, "bingo.store."):
        if module.name.endswith("tables"):
            import_module(module.name)
    return list(metadata.sorted_tables)


def copy(source: Store, target: Store) -> dict[str, int]:
    """All rows as they were at one moment, whatever is written meanwhile, or none. Returns their numbers."""
    counts = {table.name: 0 for table in all_tables()}
    with target.transaction() as writing, closing(_batches(source)) as batches:
        if any(writing.execute(select(table).limit(1)).first() for table in all_tables()):
            raise InputError(f"The database {target.name} is not empty, and was left as it is.")
        for table, rows in batches:
            writing.execute(table.insert(), rows)
            counts[table.name] += len(rows)
    return counts


def _batches(source: Store) -> Generator[tuple[Table, list[dict[str, Any]]]]:
    """A generator, so that neither database is blamed for an error of the other."""
    with source.snapshot() as reading:
        for table in all_tables():
            query = select(table).order_by(*table.primary_key)
            size = _FEWER_ROWS.get(table.name, _ROWS)
            with reading.execute(query.execution_options(yield_per=size)) as rows:
                for batch in rows.mappings().partitions():
                    yield table, [dict(row) for row in batch]
