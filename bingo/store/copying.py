"""Copying a whole database, from and to either engine."""

import pkgutil
from importlib import import_module

from sqlalchemy import Connection, Table, select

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
    with source.snapshot() as reading, target.transaction() as writing:
        if any(writing.execute(select(table).limit(1)).first() for table in all_tables()):
            raise InputError(f"The database {target.name} is not empty, and was left as it is.")
        return {table.name: _copy_table(table, reading, writing) for table in all_tables()}


def _copy_table(table: Table, reading: Connection, writing: Connection) -> int:
    count = 0
    query = select(table).order_by(*table.primary_key)
    rows = reading.execute(query.execution_options(yield_per=_FEWER_ROWS.get(table.name, _ROWS)))
    for batch in rows.mappings().partitions():
        writing.execute(table.insert(), [dict(row) for row in batch])
        count += len(batch)
    return count
